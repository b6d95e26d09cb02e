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
  t_24."id"
, greatest(t_24."weight", BIGINT '0') "$copies"
, t_24."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_23."id"
   , t_23."weight"
   , t_23."row"
   , t_23."stored_row"
   , t_23."nth"
   , count(t_23."stored_row") OVER (PARTITION BY t_23."row") "found"
   FROM
     (
      SELECT
        t_22."id"
      , t_22."weight"
      , t_22."row"
      , t_2."$stored_row" "stored_row"
      , row_number() OVER (PARTITION BY t_22."row") "nth"
      FROM
        ("test"."data"."$view$previous" t_2
      RIGHT JOIN (
         SELECT
           t_21."id"
         , t_21."weight"
         , row_number() OVER (PARTITION BY t_21."all") "row"
         FROM
           (
            SELECT
              t_20."id"
            , t_20."weight"
            , sign(length("$ivm_identity"((t_20."weight" IS NULL)))) "all"
            FROM
              (
               SELECT
                 t_19."id"
               , sum(t_19."weight") "weight"
               FROM
                 (
                  SELECT
                    t_17."id"
                  , t_18."mark"
                  , (IF((t_18."mark" = (COALESCE(t_17."right_after", BIGINT '0') > 0)), t_17."left_after", BIGINT '0') - IF((t_18."mark" = (COALESCE(t_17."right_before", BIGINT '0') > 0)), t_17."left_before", BIGINT '0')) "weight"
                  FROM
                    ((
                     SELECT
                       t_16."row"
                     , any_value(t_16."id") "id"
                     , any_value(t_16."left_before") "left_before"
                     , any_value(t_16."left_after") "left_after"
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
UNION ALL                            SELECT
                             IF((t_6."weight" <> 0), t_6."customer") "customer"
                           , -(t_6."weight") "right_before"
                           , BIGINT '0' "right_after"
                           FROM
                             "$right_changes" t_6
                        )  t_7
                        GROUP BY t_7."customer"
                     )  t_8
                     RIGHT JOIN (
                        SELECT
                          t_15."id"
                        , t_15."left_before"
                        , t_15."left_after"
                        , row_number() OVER (PARTITION BY t_15."all") "row"
                        FROM
                          (
                           SELECT
                             t_14."id"
                           , t_14."left_before"
                           , t_14."left_after"
                           , sign(length("$ivm_identity"((t_14."left_after" IS NULL)))) "all"
                           FROM
                             (
                              SELECT
                                t_9."id"
                              , BIGINT '0' "left_before"
                              , t_9."$weight" "left_after"
                              FROM
                                "test"."data"."customers$changes" t_9
UNION ALL                               SELECT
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
                        )  t_15
                     )  t_16 ON (t_8."customer" = t_16."id"))
                     GROUP BY t_16."row"
                  )  t_17
                  CROSS JOIN UNNEST(ARRAY[true,false]) t_18 ("mark"))
               )  t_19
               WHERE ((t_19."weight" <> 0) AND t_19."mark")
               GROUP BY t_19."id"
            )  t_20
            WHERE (t_20."weight" <> 0)
         )  t_21
      )  t_22 ON (("$ivm_identity"(t_2."id") = "$ivm_identity"(t_22."id")) AND (t_22."weight" < 0)))
   )  t_23
   WHERE ((NOT (t_23."weight" < 0)) OR (t_23."nth" <= -(t_23."weight")))
)  t_24
WHERE IF((t_24."found" < -(t_24."weight")), fail('A row to retract is not in the stored state'), true);
