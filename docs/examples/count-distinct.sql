-- SELECT count(DISTINCT customer) AS buyers FROM orders
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_7."customer"
, t_7."count" "_ivm_count"
, t_7."copies" "$copies"
, t_7."stored_row" "$stored_row"
, ARRAY[COALESCE(((t_7."stored_row" IS NOT NULL) <> (t_7."copies" > 0)), false)] "$ivm_flags"
FROM
  (
   SELECT
     t_6."customer"
   , t_6."count"
   , IF((t_6."count" < 0), fail('A row to retract is not in the stored state'), IF((t_6."count" > 0), BIGINT '1', BIGINT '0')) "copies"
   , t_6."stored_row"
   FROM
     (
      SELECT
        t_5."customer"
      , (COALESCE(t_2."_ivm_count", BIGINT '0') + COALESCE(t_5."count", BIGINT '0')) "count"
      , t_2."$stored_row" "stored_row"
      FROM
        ("test"."data"."$distinct_1$previous" t_2
      RIGHT JOIN (
         SELECT
           t_4."customer"
         , t_4."count"
         FROM
           (
            SELECT
              t_3."customer"
            , sum(t_3."$weight") "count"
            FROM
              "test"."data"."orders$changes" t_3
            GROUP BY t_3."customer"
         )  t_4
         WHERE COALESCE((t_4."count" <> BIGINT '0'), false)
      )  t_5 ON ("$ivm_group_key"(t_2."customer") = "$ivm_group_key"(t_5."customer")))
   )  t_6
)  t_7;

SELECT
  t_7."count" "buyers"
, t_7."count_2" "_ivm_count"
, t_7."count_3" "_ivm_count_2"
, IF((t_7."count_2" < 0), fail('A row to retract is not in the stored state'), IF(true, BIGINT '1', BIGINT '0')) "$copies"
, t_7."stored_row" "$stored_row"
FROM
  (
   SELECT
     (COALESCE(t_2."_ivm_count_2", BIGINT '0') + COALESCE(t_6."count_2", BIGINT '0')) "count"
   , (COALESCE(t_2."_ivm_count", BIGINT '0') + COALESCE(t_6."count", BIGINT '0')) "count_2"
   , (COALESCE(t_2."_ivm_count_2", BIGINT '0') + COALESCE(t_6."count_2", BIGINT '0')) "count_3"
   , t_2."$stored_row" "stored_row"
   FROM
     ("test"."data"."$view$previous" t_2
   RIGHT JOIN (
      SELECT
        t_5."count"
      , t_5."count_2"
      FROM
        (
         SELECT
           sum(t_4."weight") "count"
         , sum(t_4."weight") FILTER (WHERE (t_4."customer" IS NOT NULL)) "count_2"
         FROM
           (
            SELECT
              t_3."customer"
            , t_3."$weight" "weight"
            , sign(length("$ivm_identity"((t_3."$weight" IS NULL)))) "all"
            FROM
              "test"."data"."$distinct_1$changes" t_3
         )  t_4
         GROUP BY t_4."all"
      )  t_5
      WHERE COALESCE(((t_5."count" <> BIGINT '0') OR (t_5."count_2" <> BIGINT '0')), false)
   )  t_6 ON true)
)  t_7;
