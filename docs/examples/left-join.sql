-- SELECT c.region, o.amount FROM customers c LEFT JOIN orders o ON o.customer = c.id
-- The rows that each stage writes after a refresh in which every input changed.

WITH
  "$right_changes" AS (
   SELECT
     t_5."customer"
   , t_5."amount"
   , t_5."weight"
   FROM
     (
      SELECT
        t_4."customer"
      , t_4."amount"
      , sum(t_4."$weight") "weight"
      FROM
        "test"."data"."orders$changes" t_4
      GROUP BY t_4."customer", t_4."amount"
   )  t_5
   WHERE (t_5."weight" <> 0)
)
SELECT
  t_20."region"
, t_20."amount"
, greatest(t_20."weight", BIGINT '0') "$copies"
, t_20."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_19."region"
   , t_19."amount"
   , t_19."weight"
   , t_19."row"
   , t_2."$stored_row" "stored_row"
   , row_number() OVER (PARTITION BY t_19."row") "nth"
   , count(t_2."$stored_row") OVER (PARTITION BY t_19."row") "found"
   FROM
     ("test"."data"."$view$previous" t_2
   RIGHT JOIN (
      SELECT
        t_18."region"
      , t_18."amount"
      , t_18."weight"
      , row_number() OVER () "row"
      FROM
        (
         SELECT
           t_17."region"
         , t_17."amount"
         , sum(t_17."weight") "weight"
         FROM
           (
            SELECT
              t_15."id"
            , t_15."region"
            , IF(t_16."is_pair", t_15."customer") "customer"
            , IF(t_16."is_pair", t_15."amount") "amount"
            , IF(t_16."is_pair", ((t_15."left_after" * COALESCE(t_15."right_after", BIGINT '0')) - (t_15."left_before" * COALESCE(t_15."right_before", BIGINT '0'))), IF((t_15."nth" = 1), (IF((COALESCE(t_15."matches_after", BIGINT '0') = 0), t_15."left_after", BIGINT '0') - IF((COALESCE(t_15."matches_before", BIGINT '0') = 0), t_15."left_before", BIGINT '0')), BIGINT '0')) "weight"
            FROM
              ((
               SELECT
                 t_7."customer"
               , t_7."amount"
               , t_7."right_before"
               , t_7."right_after"
               , t_14."id"
               , t_14."region"
               , t_14."left_before"
               , t_14."left_after"
               , t_14."row"
               , sum(t_7."right_before") OVER (PARTITION BY t_14."row") "matches_before"
               , sum(t_7."right_after") OVER (PARTITION BY t_14."row") "matches_after"
               , row_number() OVER (PARTITION BY t_14."row") "nth"
               FROM
                 ((
                  SELECT
                    t_3."customer"
                  , t_3."amount"
                  , BIGINT '1' "right_before"
                  , BIGINT '1' "right_after"
                  FROM
                    "test"."data"."orders$current" t_3
UNION ALL                   SELECT
                    t_6."customer"
                  , t_6."amount"
                  , -(t_6."weight") "right_before"
                  , BIGINT '0' "right_after"
                  FROM
                    "$right_changes" t_6
               )  t_7
               RIGHT JOIN (
                  SELECT
                    t_13."id"
                  , t_13."region"
                  , t_13."left_before"
                  , t_13."left_after"
                  , row_number() OVER () "row"
                  FROM
                    (
                     SELECT
                       t_8."id"
                     , t_8."region"
                     , BIGINT '0' "left_before"
                     , t_8."$weight" "left_after"
                     FROM
                       "test"."data"."customers$changes" t_8
UNION ALL                      SELECT
                       t_9."id"
                     , t_9."region"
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
                  )  t_13
               )  t_14 ON (t_7."customer" = t_14."id"))
            )  t_15
            CROSS JOIN UNNEST(ARRAY[true,false]) t_16 ("is_pair"))
         )  t_17
         WHERE (t_17."weight" <> 0)
         GROUP BY t_17."region", t_17."amount"
      )  t_18
      WHERE (t_18."weight" <> 0)
   )  t_19 ON (("$ivm_identity"(ROW(t_2."region", t_2."amount")) = "$ivm_identity"(ROW(t_19."region", t_19."amount"))) AND (t_19."weight" < 0)))
)  t_20
WHERE IF((t_20."found" < -(t_20."weight")), fail('A row to retract is not in the stored state'), ((NOT (t_20."weight" < 0)) OR (t_20."nth" <= -(t_20."weight"))));
