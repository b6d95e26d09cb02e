-- SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer = c.id)
-- The rows that each stage writes after a refresh in which every input changed.

WITH
  "$right_changes" AS (
   SELECT
     t_4."customer"
   , t_4."weight"
   FROM
     (
      SELECT
        t_3."customer"
      , sum(t_3."$weight") "weight"
      FROM
        "test"."data"."orders$changes" t_3
      GROUP BY t_3."customer"
   )  t_4
   WHERE (t_4."weight" <> 0)
)
SELECT
  t_19."id"
, greatest(t_19."surplus", BIGINT '0') "$copies"
, t_20."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_18."id"
   , t_18."surplus"
   , t_18."stored_rows"
   FROM
     (
      SELECT
        t_17."id"
      , sum(t_17."weight") "surplus"
      , array_agg(t_17."stored_row") FILTER (WHERE (t_17."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_15."id"
         , t_15."weight"
         , CAST(null AS bigint) "stored_row"
         FROM
           (
            SELECT
              t_14."id"
            , t_14."mark"
            , (IF((t_14."mark" = (COALESCE(t_14."right_after", BIGINT '0') > 0)), t_14."left_after", BIGINT '0') - IF((t_14."mark" = (COALESCE(t_14."right_before", BIGINT '0') > 0)), t_14."left_before", BIGINT '0')) "weight"
            FROM
              (
               SELECT
                 t_7."customer"
               , t_7."right_before"
               , t_7."right_after"
               , t_13."id"
               , t_13."left_before"
               , t_13."left_after"
               , true "mark"
               FROM
                 ((
                  SELECT
                    t_6."customer"
                  , sum(t_6."right_before") "right_before"
                  , sum(t_6."right_after") "right_after"
                  FROM
                    (
                     SELECT
                       t_2."customer"
                     , BIGINT '1' "right_before"
                     , BIGINT '1' "right_after"
                     FROM
                       "test"."data"."orders$current" t_2
UNION ALL                      SELECT
                       IF((t_5."weight" <> 0), t_5."customer") "customer"
                     , -(t_5."weight") "right_before"
                     , BIGINT '0' "right_after"
                     FROM
                       "$right_changes" t_5
                  )  t_6
                  GROUP BY t_6."customer"
               )  t_7
               RIGHT JOIN (
                  SELECT
                    t_8."id"
                  , BIGINT '0' "left_before"
                  , t_8."$weight" "left_after"
                  FROM
                    "test"."data"."customers$changes" t_8
UNION ALL                   SELECT
                    t_9."id"
                  , BIGINT '1' "left_before"
                  , BIGINT '1' "left_after"
                  FROM
                    ("test"."data"."customers$previous" t_9
                  INNER JOIN (
                     SELECT t_11."key"
                     FROM
                       (
                        SELECT COALESCE(t_10."customer", IF(false, CAST(null AS bigint))) "key"
                        FROM
                          "$right_changes" t_10
                     )  t_11
                     GROUP BY t_11."key"
                  )  t_12 ON (t_9."id" = t_12."key"))
               )  t_13 ON (t_7."customer" = t_13."id"))
            )  t_14
         )  t_15
         WHERE ((t_15."weight" <> 0) AND t_15."mark")
UNION ALL          SELECT
           t_16."id"
         , BIGINT '0' "weight"
         , t_16."$stored_row" "stored_row"
         FROM
           "test"."data"."$view$previous" t_16
      )  t_17
      GROUP BY t_17."id"
   )  t_18
   WHERE ((t_18."surplus" <> 0) AND IF((COALESCE(cardinality(t_18."stored_rows"), BIGINT '0') < -(t_18."surplus")), fail('A row to retract is not in the stored state'), true))
)  t_19
LEFT JOIN UNNEST(slice(t_19."stored_rows", 1, greatest(-(t_19."surplus"), BIGINT '0'))) t_20 ("stored_row") ON true);
