-- SELECT c.region, o.amount FROM customers c LEFT JOIN orders o ON o.customer = c.id
-- The rows that each stage writes after a refresh in which every input changed.

WITH
  "$right_changes" AS (
   SELECT
     t_4."customer"
   , t_4."amount"
   , t_4."weight"
   FROM
     (
      SELECT
        t_3."customer"
      , t_3."amount"
      , sum(t_3."$weight") "weight"
      FROM
        "test"."data"."orders$changes" t_3
      GROUP BY t_3."customer", t_3."amount"
   )  t_4
   WHERE (t_4."weight" <> 0)
)
SELECT
  t_21."region"
, t_21."amount"
, greatest(t_21."surplus", BIGINT '0') "$copies"
, t_22."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_20."region"
   , t_20."amount"
   , t_20."surplus"
   , t_20."stored_rows"
   FROM
     (
      SELECT
        t_19."region"
      , t_19."amount"
      , sum(t_19."weight") "surplus"
      , array_agg(t_19."stored_row") FILTER (WHERE (t_19."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_17."region"
         , t_17."amount"
         , t_17."weight"
         , CAST(null AS bigint) "stored_row"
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
                 t_6."customer"
               , t_6."amount"
               , t_6."right_before"
               , t_6."right_after"
               , t_14."id"
               , t_14."region"
               , t_14."left_before"
               , t_14."left_after"
               , t_14."row"
               , sum(t_6."right_before") OVER (PARTITION BY t_14."row") "matches_before"
               , sum(t_6."right_after") OVER (PARTITION BY t_14."row") "matches_after"
               , row_number() OVER (PARTITION BY t_14."row") "nth"
               FROM
                 ((
                  SELECT
                    t_2."customer"
                  , t_2."amount"
                  , BIGINT '1' "right_before"
                  , BIGINT '1' "right_after"
                  FROM
                    "test"."data"."orders$current" t_2
UNION ALL                   SELECT
                    IF((t_5."weight" <> 0), t_5."customer") "customer"
                  , IF((t_5."weight" <> 0), t_5."amount") "amount"
                  , -(t_5."weight") "right_before"
                  , BIGINT '0' "right_after"
                  FROM
                    "$right_changes" t_5
               )  t_6
               RIGHT JOIN (
                  SELECT
                    t_13."id"
                  , t_13."region"
                  , t_13."left_before"
                  , t_13."left_after"
                  , row_number() OVER (PARTITION BY t_13."all") "row"
                  FROM
                    (
                     SELECT
                       t_12."id"
                     , t_12."region"
                     , t_12."left_before"
                     , t_12."left_after"
                     , sign(length("$ivm_identity"((t_12."left_after" IS NULL)))) "all"
                     FROM
                       (
                        SELECT
                          t_7."id"
                        , t_7."region"
                        , BIGINT '0' "left_before"
                        , t_7."$weight" "left_after"
                        FROM
                          "test"."data"."customers$changes" t_7
UNION ALL                         SELECT
                          t_8."id"
                        , t_8."region"
                        , BIGINT '1' "left_before"
                        , BIGINT '1' "left_after"
                        FROM
                          ("test"."data"."customers$previous" t_8
                        INNER JOIN (
                           SELECT t_10."key"
                           FROM
                             (
                              SELECT COALESCE(t_9."customer", IF(false, CAST(null AS bigint))) "key"
                              FROM
                                "$right_changes" t_9
                           )  t_10
                           GROUP BY t_10."key"
                        )  t_11 ON (t_8."id" = t_11."key"))
                     )  t_12
                  )  t_13
               )  t_14 ON (t_6."customer" = t_14."id"))
            )  t_15
            CROSS JOIN UNNEST(ARRAY[true,false]) t_16 ("is_pair"))
         )  t_17
         WHERE (t_17."weight" <> 0)
UNION ALL          SELECT
           t_18."region"
         , t_18."amount"
         , BIGINT '0' "weight"
         , t_18."$stored_row" "stored_row"
         FROM
           "test"."data"."$view$previous" t_18
      )  t_19
      GROUP BY t_19."region", t_19."amount"
   )  t_20
   WHERE ((t_20."surplus" <> 0) AND IF((COALESCE(cardinality(t_20."stored_rows"), BIGINT '0') < -(t_20."surplus")), fail('A row to retract is not in the stored state'), true))
)  t_21
LEFT JOIN UNNEST(slice(t_21."stored_rows", 1, greatest(-(t_21."surplus"), BIGINT '0'))) t_22 ("stored_row") ON true);
