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
  t_23."region"
, t_23."amount"
, greatest(t_23."weight", BIGINT '0') "$copies"
, t_23."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_22."region"
   , t_22."amount"
   , t_22."weight"
   , t_22."row"
   , t_22."stored_row"
   , t_22."nth"
   , count(t_22."stored_row") OVER (PARTITION BY t_22."row") "found"
   FROM
     (
      SELECT
        t_21."region"
      , t_21."amount"
      , t_21."weight"
      , t_21."row"
      , t_2."$stored_row" "stored_row"
      , row_number() OVER (PARTITION BY t_21."row") "nth"
      FROM
        ("test"."data"."$view$previous" t_2
      RIGHT JOIN (
         SELECT
           t_20."region"
         , t_20."amount"
         , t_20."weight"
         , row_number() OVER (PARTITION BY t_20."all") "row"
         FROM
           (
            SELECT
              t_19."region"
            , t_19."amount"
            , t_19."weight"
            , sign(length("$ivm_identity"((t_19."weight" IS NULL)))) "all"
            FROM
              (
               SELECT
                 t_18."region"
               , t_18."amount"
               , sum(t_18."weight") "weight"
               FROM
                 (
                  SELECT
                    t_16."id"
                  , t_16."region"
                  , IF(t_17."is_pair", t_16."customer") "customer"
                  , IF(t_17."is_pair", t_16."amount") "amount"
                  , IF(t_17."is_pair", ((t_16."left_after" * COALESCE(t_16."right_after", BIGINT '0')) - (t_16."left_before" * COALESCE(t_16."right_before", BIGINT '0'))), IF((t_16."nth" = 1), (IF((COALESCE(t_16."matches_after", BIGINT '0') = 0), t_16."left_after", BIGINT '0') - IF((COALESCE(t_16."matches_before", BIGINT '0') = 0), t_16."left_before", BIGINT '0')), BIGINT '0')) "weight"
                  FROM
                    ((
                     SELECT
                       t_7."customer"
                     , t_7."amount"
                     , t_7."right_before"
                     , t_7."right_after"
                     , t_15."id"
                     , t_15."region"
                     , t_15."left_before"
                     , t_15."left_after"
                     , t_15."row"
                     , sum(t_7."right_before") OVER (PARTITION BY t_15."row") "matches_before"
                     , sum(t_7."right_after") OVER (PARTITION BY t_15."row") "matches_after"
                     , row_number() OVER (PARTITION BY t_15."row") "nth"
                     FROM
                       ((
                        SELECT
                          t_3."customer"
                        , t_3."amount"
                        , BIGINT '1' "right_before"
                        , BIGINT '1' "right_after"
                        FROM
                          "test"."data"."orders$current" t_3
UNION ALL                         SELECT
                          IF((t_6."weight" <> 0), t_6."customer") "customer"
                        , IF((t_6."weight" <> 0), t_6."amount") "amount"
                        , -(t_6."weight") "right_before"
                        , BIGINT '0' "right_after"
                        FROM
                          "$right_changes" t_6
                     )  t_7
                     RIGHT JOIN (
                        SELECT
                          t_14."id"
                        , t_14."region"
                        , t_14."left_before"
                        , t_14."left_after"
                        , row_number() OVER (PARTITION BY t_14."all") "row"
                        FROM
                          (
                           SELECT
                             t_13."id"
                           , t_13."region"
                           , t_13."left_before"
                           , t_13."left_after"
                           , sign(length("$ivm_identity"((t_13."left_after" IS NULL)))) "all"
                           FROM
                             (
                              SELECT
                                t_8."id"
                              , t_8."region"
                              , BIGINT '0' "left_before"
                              , t_8."$weight" "left_after"
                              FROM
                                "test"."data"."customers$changes" t_8
UNION ALL                               SELECT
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
                        )  t_14
                     )  t_15 ON (t_7."customer" = t_15."id"))
                  )  t_16
                  CROSS JOIN UNNEST(ARRAY[true,false]) t_17 ("is_pair"))
               )  t_18
               WHERE (t_18."weight" <> 0)
               GROUP BY t_18."region", t_18."amount"
            )  t_19
            WHERE (t_19."weight" <> 0)
         )  t_20
      )  t_21 ON (("$ivm_identity"(ROW(t_2."region", t_2."amount")) = "$ivm_identity"(ROW(t_21."region", t_21."amount"))) AND (t_21."weight" < 0)))
   )  t_22
   WHERE ((NOT (t_22."weight" < 0)) OR (t_22."nth" <= -(t_22."weight")))
)  t_23
WHERE IF((t_23."found" < -(t_23."weight")), fail('A row to retract is not in the stored state'), true);
