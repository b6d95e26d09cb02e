-- SELECT customer, id FROM (SELECT *, row_number() OVER (PARTITION BY customer ORDER BY id DESC) AS n FROM orders) WHERE n = 1
-- The rows that each stage writes after a refresh in which every input changed.

WITH
  "$changes" AS (
   SELECT
     t_5."id"
   , t_5."customer"
   , t_5."weight"
   FROM
     (
      SELECT
        t_4."id"
      , t_4."customer"
      , sum(t_4."$weight") "weight"
      FROM
        "test"."data"."orders$changes" t_4
      GROUP BY t_4."id", t_4."customer"
   )  t_5
   WHERE (t_5."weight" <> 0)
)
, "$affected" AS (
   SELECT
     t_6."customer"
   , bool_or((t_3."$stored_row" IS NOT NULL)) "lost"
   FROM
     ("test"."data"."$view$previous" t_3
   RIGHT JOIN "$changes" t_6 ON (("$ivm_identity"(ROW(t_3."customer", t_3."id")) = "$ivm_identity"(ROW(t_6."customer", t_6."id"))) AND (t_6."weight" < 0)))
   GROUP BY t_6."customer"
)
SELECT
  t_22."customer"
, t_22."id"
, greatest(t_22."surplus", BIGINT '0') "$copies"
, t_23."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_21."customer"
   , t_21."id"
   , t_21."surplus"
   , t_21."stored_rows"
   FROM
     (
      SELECT
        t_20."customer"
      , t_20."id"
      , sum(IF((t_20."stored_row" IS NULL), BIGINT '1', BIGINT '-1')) "surplus"
      , array_agg(t_20."stored_row") FILTER (WHERE (t_20."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_18."customer"
         , t_18."id"
         , IF((NOT t_19."is_new"), t_18."stored_row") "stored_row"
         FROM
           ((
            SELECT
              t_17."id"
            , t_17."customer"
            , t_17."old_rank"
            , t_17."stored_row"
            , t_17."lost"
            , t_17."reread"
            , IF(t_17."competes", t_17."row_number") "row_number"
            FROM
              (
               SELECT
                 t_16."id"
               , t_16."customer"
               , t_16."old_rank"
               , t_16."stored_row"
               , t_16."lost"
               , t_16."reread"
               , t_16."partition_lost"
               , t_16."competes"
               , row_number() OVER (PARTITION BY t_16."customer", t_16."competes" ORDER BY t_16."id" DESC, t_16."old_rank" ASC NULLS LAST, t_16."stored_row" ASC NULLS LAST) "row_number"
               FROM
                 (
                  SELECT
                    t_15."id"
                  , t_15."customer"
                  , t_15."old_rank"
                  , t_15."stored_row"
                  , t_15."lost"
                  , t_15."reread"
                  , t_15."partition_lost"
                  , (t_15."reread" OR (NOT COALESCE(t_15."partition_lost", false))) "competes"
                  FROM
                    (
                     SELECT
                       t_14."id"
                     , t_14."customer"
                     , t_14."old_rank"
                     , t_14."stored_row"
                     , t_14."lost"
                     , t_14."reread"
                     , bool_or(t_14."lost") OVER (PARTITION BY t_14."customer") "partition_lost"
                     FROM
                       (
                        SELECT
                          t_2."id"
                        , t_2."customer"
                        , CAST(null AS bigint) "old_rank"
                        , t_2."$stored_row" "stored_row"
                        , t_7."lost"
                        , false "reread"
                        FROM
                          ("test"."data"."$view$previous" t_2
                        INNER JOIN "$affected" t_7 ON ("$ivm_group_key"(t_2."customer") = "$ivm_group_key"(t_7."customer")))
UNION ALL                         SELECT
                          t_10."id"
                        , t_10."customer"
                        , CAST(null AS bigint) "old_rank"
                        , CAST(null AS bigint) "stored_row"
                        , false "lost"
                        , false "reread"
                        FROM
                          (
                           SELECT
                             t_8."id"
                           , t_8."customer"
                           , row_number() OVER (PARTITION BY t_8."customer" ORDER BY t_8."id" DESC) "row_number"
                           FROM
                             ("$changes" t_8
                           CROSS JOIN UNNEST("$ivm_copies"(t_8."weight")) t_9 ("copy"))
                        )  t_10
                        WHERE (t_10."row_number" <= 1)
UNION ALL                         SELECT
                          t_13."id"
                        , t_13."customer"
                        , CAST(null AS bigint) "old_rank"
                        , CAST(null AS bigint) "stored_row"
                        , true "lost"
                        , true "reread"
                        FROM
                          (
                           SELECT
                             t_11."id"
                           , t_11."customer"
                           , row_number() OVER (PARTITION BY t_11."customer" ORDER BY t_11."id" DESC) "row_number"
                           FROM
                             ("test"."data"."orders$current" t_11
                           INNER JOIN "$affected" t_12 ON (("$ivm_group_key"(t_11."customer") = "$ivm_group_key"(t_12."customer")) AND t_12."lost"))
                        )  t_13
                        WHERE (t_13."row_number" <= 1)
                     )  t_14
                  )  t_15
               )  t_16
            )  t_17
         )  t_18
         CROSS JOIN UNNEST(ARRAY[true,false]) t_19 ("is_new"))
         WHERE IF(t_19."is_new", (t_18."row_number" <= 1), (t_18."stored_row" IS NOT NULL))
      )  t_20
      GROUP BY t_20."customer", t_20."id"
   )  t_21
   WHERE (t_21."surplus" <> 0)
)  t_22
LEFT JOIN UNNEST(slice(t_22."stored_rows", 1, greatest(-(t_22."surplus"), BIGINT '0'))) t_23 ("stored_row") ON true);
