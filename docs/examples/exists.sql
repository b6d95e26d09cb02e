-- SELECT c.id FROM customers c WHERE EXISTS (SELECT 1 FROM orders o WHERE o.customer = c.id)
-- The rows that each stage writes after a refresh in which every input changed.

WITH
  "$right_changes" AS (
   SELECT
     t_5."customer"
   , t_5."weight"
   FROM
     (
      SELECT
        t_4."customer"
      , sum(t_4."$weight") "weight"
      FROM
        "test"."data"."orders$changes" t_4
      GROUP BY t_4."customer"
   )  t_5
   WHERE (t_5."weight" <> 0)
)
SELECT
  t_21."id"
, greatest(t_21."weight", BIGINT '0') "$copies"
, t_21."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_20."id"
   , t_20."weight"
   , t_20."row"
   , t_2."$stored_row" "stored_row"
   , row_number() OVER (PARTITION BY t_20."row") "nth"
   , count(t_2."$stored_row") OVER (PARTITION BY t_20."row") "found"
   FROM
     ("test"."data"."$view$previous" t_2
   RIGHT JOIN (
      SELECT
        t_19."id"
      , t_19."weight"
      , row_number() OVER () "row"
      FROM
        (
         SELECT
           t_18."id"
         , sum(t_18."weight") "weight"
         FROM
           (
            SELECT
              t_16."id"
            , t_17."mark"
            , (IF((t_17."mark" = (COALESCE(t_16."right_after", BIGINT '0') > 0)), t_16."left_after", BIGINT '0') - IF((t_17."mark" = (COALESCE(t_16."right_before", BIGINT '0') > 0)), t_16."left_before", BIGINT '0')) "weight"
            FROM
              ((
               SELECT
                 t_15."row"
               , any_value(t_15."id") "id"
               , any_value(t_15."left_before") "left_before"
               , any_value(t_15."left_after") "left_after"
               , sum(t_8."right_before") "right_before"
               , sum(t_8."right_after") "right_after"
               FROM
                 ((
                  SELECT
                    t_7."customer"
                  , sum(t_7."right_before") "right_before"
                  , sum(t_7."right_after") "right_after"
                  FROM
                    (
                     SELECT
                       t_3."customer"
                     , BIGINT '1' "right_before"
                     , BIGINT '1' "right_after"
                     FROM
                       "test"."data"."orders$current" t_3
UNION ALL                      SELECT
                       t_6."customer"
                     , -(t_6."weight") "right_before"
                     , BIGINT '0' "right_after"
                     FROM
                       "$right_changes" t_6
                  )  t_7
                  GROUP BY t_7."customer"
               )  t_8
               RIGHT JOIN (
                  SELECT
                    t_14."id"
                  , t_14."left_before"
                  , t_14."left_after"
                  , row_number() OVER () "row"
                  FROM
                    (
                     SELECT
                       t_9."id"
                     , BIGINT '0' "left_before"
                     , t_9."$weight" "left_after"
                     FROM
                       "test"."data"."customers$changes" t_9
UNION ALL                      SELECT
                       t_10."id"
                     , BIGINT '1' "left_before"
                     , BIGINT '1' "left_after"
                     FROM
                       ("test"."data"."customers$previous" t_10
                     INNER JOIN (
                        SELECT t_12."key"
                        FROM
                          (
                           SELECT COALESCE(t_11."customer", IF(false, CAST(null AS bigint))) "key"
                           FROM
                             "$right_changes" t_11
                        )  t_12
                        GROUP BY t_12."key"
                     )  t_13 ON (t_10."id" = t_13."key"))
                  )  t_14
               )  t_15 ON (t_8."customer" = t_15."id"))
               GROUP BY t_15."row"
            )  t_16
            CROSS JOIN UNNEST(ARRAY[true,false]) t_17 ("mark"))
         )  t_18
         WHERE ((t_18."weight" <> 0) AND t_18."mark")
         GROUP BY t_18."id"
      )  t_19
      WHERE (t_19."weight" <> 0)
   )  t_20 ON (("$ivm_identity"(t_2."id") = "$ivm_identity"(t_20."id")) AND (t_20."weight" < 0)))
)  t_21
WHERE IF((t_21."found" < -(t_21."weight")), fail('A row to retract is not in the stored state'), ((NOT (t_21."weight" < 0)) OR (t_21."nth" <= -(t_21."weight"))));
