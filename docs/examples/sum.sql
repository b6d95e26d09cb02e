-- SELECT customer, sum(amount) AS total FROM orders GROUP BY customer
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_5."customer"
, IF((t_5."count_2" > 0), "$ivm_bigint"(t_5."sum")) "total"
, t_5."count" "_ivm_count"
, t_5."count_2" "_ivm_count_2"
, t_5."sum" "_ivm_sum"
, IF((t_5."count" < 0), fail('A row to retract is not in the stored state'), IF((t_5."count" > 0), BIGINT '1', BIGINT '0')) "$copies"
, t_5."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_4."customer"
   , (COALESCE(t_2."_ivm_count", BIGINT '0') + COALESCE(t_4."count", BIGINT '0')) "count"
   , (COALESCE(t_2."_ivm_count_2", BIGINT '0') + COALESCE(t_4."count_2", BIGINT '0')) "count_2"
   , "$ivm_add"(t_2."_ivm_sum", t_4."sum") "sum"
   , t_2."_ivm_count" "count_3"
   , t_2."_ivm_count_2" "count_4"
   , t_2."_ivm_sum" "sum_2"
   , t_2."$stored_row" "stored_row"
   , false "lost"
   FROM
     ("test"."data"."$view$previous" t_2
   RIGHT JOIN (
      SELECT
        t_3."customer"
      , sum(t_3."$weight") "count"
      , sum(t_3."$weight") FILTER (WHERE (t_3."amount" IS NOT NULL)) "count_2"
      , "$ivm_sum"(t_3."amount", t_3."$weight") "sum"
      FROM
        "test"."data"."orders$changes" t_3
      GROUP BY t_3."customer"
   )  t_4 ON ("$ivm_group_key"(t_2."customer") = "$ivm_group_key"(t_4."customer")))
)  t_5
WHERE ((t_5."lost" OR ("$ivm_identity"(ROW(t_5."count", t_5."count_2", t_5."sum")) <> "$ivm_identity"(ROW(t_5."count_3", t_5."count_4", t_5."sum_2")))) AND ((t_5."stored_row" IS NOT NULL) OR (t_5."count" <> 0)));
