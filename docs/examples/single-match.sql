-- SELECT region, n FROM customers LEFT JOIN (SELECT customer, count(*) AS n FROM orders GROUP BY 1) ON customer = id
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_6."customer"
, t_6."count"
, t_6."count_2" "_ivm_count"
, IF((t_6."count_2" < 0), fail('A row to retract is not in the stored state'), IF((t_6."count_2" > 0), BIGINT '1', BIGINT '0')) "$copies"
, t_6."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_5."customer"
   , (COALESCE(t_2."_ivm_count", BIGINT '0') + COALESCE(t_5."count", BIGINT '0')) "count"
   , (COALESCE(t_2."_ivm_count", BIGINT '0') + COALESCE(t_5."count", BIGINT '0')) "count_2"
   , t_2."$stored_row" "stored_row"
   FROM
     ("test"."data"."$aggregate_1$previous" t_2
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
)  t_6;

SELECT
  t_14."region"
, t_14."n"
, greatest(t_14."surplus", BIGINT '0') "$copies"
, t_15."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_13."region"
   , t_13."n"
   , t_13."surplus"
   , t_13."stored_rows"
   FROM
     (
      SELECT
        t_12."region"
      , t_12."n"
      , sum(t_12."weight") "surplus"
      , array_agg(t_12."stored_row") FILTER (WHERE (t_12."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_10."region"
         , t_10."n"
         , t_10."weight"
         , CAST(null AS bigint) "stored_row"
         FROM
           (
            SELECT
              t_4."id"
            , t_4."region"
            , IF(t_3."matched", t_3."customer") "customer"
            , IF(t_3."matched", t_3."n") "n"
            , t_4."$weight" "weight"
            FROM
              ((
               SELECT
                 t_2."customer"
               , t_2."count" "n"
               , true "matched"
               FROM
                 "test"."data"."$aggregate_1$current" t_2
            )  t_3
            RIGHT JOIN "test"."data"."customers$changes" t_4 ON (t_3."customer" = t_4."id"))
UNION ALL             SELECT
              t_5."id"
            , t_5."region"
            , IF(t_9."matched", t_8."customer") "customer"
            , IF(t_9."matched", t_8."n") "n"
            , IF(t_9."matched", t_8."weight", -(t_8."weight")) "weight"
            FROM
              (("test"."data"."customers$previous" t_5
            INNER JOIN (
               SELECT
                 t_7."customer"
               , t_7."n"
               , t_7."weight"
               FROM
                 (
                  SELECT
                    t_6."customer"
                  , t_6."count" "n"
                  , sum(t_6."$weight") "weight"
                  FROM
                    "test"."data"."$aggregate_1$changes" t_6
                  GROUP BY t_6."customer", t_6."count"
               )  t_7
               WHERE (t_7."weight" <> 0)
            )  t_8 ON (t_8."customer" = t_5."id"))
            CROSS JOIN UNNEST(ARRAY[true,false]) t_9 ("matched"))
         )  t_10
UNION ALL          SELECT
           t_11."region"
         , t_11."n"
         , BIGINT '0' "weight"
         , t_11."$stored_row" "stored_row"
         FROM
           "test"."data"."$view$previous" t_11
      )  t_12
      GROUP BY t_12."region", t_12."n"
   )  t_13
   WHERE ((t_13."surplus" <> 0) AND IF((COALESCE(cardinality(t_13."stored_rows"), BIGINT '0') < -(t_13."surplus")), fail('A row to retract is not in the stored state'), true))
)  t_14
LEFT JOIN UNNEST(slice(t_14."stored_rows", 1, greatest(-(t_14."surplus"), BIGINT '0'))) t_15 ("stored_row") ON true);
