-- SELECT count(DISTINCT customer) AS buyers FROM orders
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_5."customer"
, t_5."count" "_ivm_count"
, IF((t_5."count" < 0), fail('A row to retract is not in the stored state'), IF((t_5."count" > 0), BIGINT '1', BIGINT '0')) "$copies"
, t_5."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_4."customer"
   , (COALESCE(t_2."_ivm_count", BIGINT '0') + COALESCE(t_4."count", BIGINT '0')) "count"
   , t_2."_ivm_count" "count_2"
   , t_2."$stored_row" "stored_row"
   , false "lost"
   FROM
     ("test"."data"."$distinct_1$previous" t_2
   RIGHT JOIN (
      SELECT
        t_3."customer"
      , sum(t_3."$weight") "count"
      FROM
        "test"."data"."orders$changes" t_3
      GROUP BY t_3."customer"
   )  t_4 ON ("$ivm_group_key"(t_2."customer") = "$ivm_group_key"(t_4."customer")))
)  t_5
WHERE ((t_5."lost" OR ("$ivm_identity"(t_5."count") <> "$ivm_identity"(t_5."count_2"))) AND ((t_5."stored_row" IS NOT NULL) OR (t_5."count" <> 0)));

SELECT
  t_5."count_2" "buyers"
, t_5."count" "_ivm_count"
, t_5."count_2" "_ivm_count_2"
, IF((t_5."count" < 0), fail('A row to retract is not in the stored state'), IF(true, BIGINT '1', BIGINT '0')) "$copies"
, t_5."stored_row" "$stored_row"
FROM
  (
   SELECT
     (COALESCE(t_2."_ivm_count", BIGINT '0') + COALESCE(t_4."count", BIGINT '0')) "count"
   , (COALESCE(t_2."_ivm_count_2", BIGINT '0') + COALESCE(t_4."count_2", BIGINT '0')) "count_2"
   , t_2."_ivm_count" "count_3"
   , t_2."_ivm_count_2" "count_4"
   , t_2."$stored_row" "stored_row"
   , false "lost"
   FROM
     ("test"."data"."$view$previous" t_2
   RIGHT JOIN (
      SELECT
        sum(t_3."$weight") "count"
      , sum(t_3."$weight") FILTER (WHERE (t_3."customer" IS NOT NULL)) "count_2"
      FROM
        "test"."data"."$distinct_1$changes" t_3
      GROUP BY ()
   )  t_4 ON true)
)  t_5
WHERE ((t_5."lost" OR ("$ivm_identity"(ROW(t_5."count", t_5."count_2")) <> "$ivm_identity"(ROW(t_5."count_3", t_5."count_4")))) AND ((t_5."stored_row" IS NOT NULL) OR (t_5."count" <> 0)));
