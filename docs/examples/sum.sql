-- SELECT customer, sum(amount) AS total FROM orders GROUP BY customer
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_6."customer"
, IF((t_6."count_2" > 0), "$ivm_bigint"(t_6."sum")) "total"
, t_6."count" "_ivm_count"
, t_6."count_2" "_ivm_count_2"
, t_6."sum" "_ivm_sum"
, IF((t_6."count" < 0), fail('A row to retract is not in the stored state'), IF((t_6."count" > 0), BIGINT '1', BIGINT '0')) "$copies"
, t_6."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_5."customer"
   , (COALESCE(t_2."_ivm_count", BIGINT '0') + COALESCE(t_5."count", BIGINT '0')) "count"
   , (COALESCE(t_2."_ivm_count_2", BIGINT '0') + COALESCE(t_5."count_2", BIGINT '0')) "count_2"
   , "$ivm_add"(t_2."_ivm_sum", t_5."sum") "sum"
   , t_2."_ivm_count" "count_3"
   , t_2."_ivm_count_2" "count_4"
   , t_2."_ivm_sum" "sum_2"
   , t_2."$stored_row" "stored_row"
   , false "lost"
   FROM
     ("test"."data"."$view$previous" t_2
   RIGHT JOIN (
      SELECT
        t_4."customer"
      , t_4."count"
      , t_4."count_2"
      , t_4."sum"
      FROM
        (
         SELECT
           t_3."customer"
         , sum(t_3."$weight") "count"
         , sum(t_3."$weight") FILTER (WHERE (t_3."amount" IS NOT NULL)) "count_2"
         , "$ivm_sum"(t_3."amount", t_3."$weight") "sum"
         FROM
           "test"."data"."orders$changes" t_3
         GROUP BY t_3."customer"
      )  t_4
      WHERE COALESCE(((t_4."count" <> BIGINT '0') OR (t_4."count_2" <> BIGINT '0') OR (t_4."sum" IS NOT NULL)), false)
   )  t_5 ON ("$ivm_group_key"(t_2."customer") = "$ivm_group_key"(t_5."customer")))
)  t_6;
