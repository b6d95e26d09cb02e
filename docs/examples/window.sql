-- SELECT id, rank() OVER (PARTITION BY customer ORDER BY amount) AS place FROM orders
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_18."id"
, t_18."rank_2" "place"
, t_18."customer" "_ivm_customer"
, t_18."amount" "_ivm_amount"
, t_18."total_2" "_ivm_total"
, IF(t_18."removed", BIGINT '0', BIGINT '1') "$copies"
, t_18."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_17."id"
   , t_17."customer"
   , t_17."amount"
   , t_17."rank"
   , t_17."total"
   , t_17."stored_row"
   , t_17."kept"
   , t_17."removed"
   , IF(((NOT t_17."kept") AND (NOT t_17."removed")), t_17."rank_2") "rank_2"
   , IF(((NOT t_17."kept") AND (NOT t_17."removed")), t_17."total_2") "total_2"
   FROM
     (
      SELECT
        t_16."id"
      , t_16."customer"
      , t_16."amount"
      , t_16."rank"
      , t_16."total"
      , t_16."stored_row"
      , t_16."weight"
      , t_16."kept"
      , t_16."change"
      , t_16."removed"
      , t_16."apart"
      , (t_16."rank_2" + t_16."skipped") "rank_2"
      , t_16."total_2"
      FROM
        (
         SELECT
           t_15."id"
         , t_15."customer"
         , t_15."amount"
         , t_15."rank"
         , t_15."total"
         , t_15."stored_row"
         , t_15."weight"
         , t_15."kept"
         , t_15."change"
         , t_15."removed"
         , t_15."apart"
         , rank() OVER (PARTITION BY t_15."customer", t_15."apart" ORDER BY t_15."amount" ASC) "rank_2"
         , max(IF(t_15."kept", (t_15."total" - 1), BIGINT '0')) OVER (PARTITION BY t_15."customer", t_15."apart" ORDER BY t_15."amount" ASC) "skipped"
         , sum(IF(t_15."kept", t_15."total", BIGINT '1')) OVER (PARTITION BY t_15."customer", t_15."apart" ORDER BY t_15."amount" ASC) "total_2"
         FROM
           (
            SELECT
              t_13."id"
            , t_13."customer"
            , t_13."amount"
            , t_13."rank"
            , t_13."total"
            , t_13."stored_row"
            , t_13."weight"
            , t_13."kept"
            , t_13."change"
            , t_13."removed"
            , IF(t_13."removed", t_13."stored_row") "apart"
            FROM
              ((
               SELECT
                 t_12."id"
               , t_12."customer"
               , t_12."amount"
               , t_12."rank"
               , t_12."total"
               , t_12."stored_row"
               , t_12."weight"
               , t_12."kept"
               , t_12."change"
               , ((t_12."stored_row" IS NOT NULL) AND ((t_12."nth" - 1) <= -(t_12."least"))) "removed"
               FROM
                 (
                  SELECT
                    t_11."id"
                  , t_11."customer"
                  , t_11."amount"
                  , t_11."rank"
                  , t_11."total"
                  , t_11."stored_row"
                  , t_11."weight"
                  , t_11."kept"
                  , t_11."change"
                  , t_11."identity"
                  , first_value(t_11."weight") OVER (PARTITION BY t_11."identity" ORDER BY t_11."stored_row" ASC NULLS FIRST) "least"
                  , row_number() OVER (PARTITION BY t_11."identity" ORDER BY t_11."stored_row" ASC NULLS FIRST) "nth"
                  , count(t_11."stored_row") OVER (PARTITION BY t_11."identity" ORDER BY t_11."stored_row" ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) "found"
                  FROM
                    (
                     SELECT
                       t_10."id"
                     , t_10."customer"
                     , t_10."amount"
                     , t_10."rank"
                     , t_10."total"
                     , t_10."stored_row"
                     , t_10."weight"
                     , t_10."kept"
                     , t_10."change"
                     , "$ivm_identity"(ROW(t_10."id", t_10."customer", t_10."amount")) "identity"
                     FROM
                       (
                        SELECT
                          t_9."id"
                        , t_9."customer"
                        , t_9."amount"
                        , t_9."rank"
                        , t_9."total"
                        , t_9."stored_row"
                        , t_9."weight"
                        , t_9."kept"
                        , t_9."change"
                        , t_9."alone"
                        , row_number() OVER (PARTITION BY t_9."customer", t_9."alone", t_9."change" ORDER BY t_9."amount" DESC NULLS FIRST) "recency"
                        FROM
                          (
                           SELECT
                             t_8."id"
                           , t_8."customer"
                           , t_8."amount"
                           , t_8."rank"
                           , t_8."total"
                           , t_8."stored_row"
                           , t_8."weight"
                           , t_8."kept"
                           , t_8."change"
                           , IF((NOT t_8."kept"), t_8."stored_row") "alone"
                           FROM
                             (
                              SELECT
                                IF(t_7."finds", t_2."id", t_7."id") "id"
                              , IF(t_7."finds", t_2."_ivm_customer", t_7."customer") "customer"
                              , IF(t_7."finds", t_2."_ivm_amount", t_7."amount") "amount"
                              , t_2."place" "rank"
                              , t_2."_ivm_total" "total"
                              , t_2."$stored_row" "stored_row"
                              , IF(t_7."finds", BIGINT '1', t_7."weight") "weight"
                              , (t_7."finds" AND COALESCE((t_2."_ivm_amount" < t_7."amount"), (t_2."_ivm_amount" IS NOT NULL))) "kept"
                              , IF((NOT t_7."finds"), t_7."change") "change"
                              FROM
                                ("test"."data"."$view$previous" t_2
                              RIGHT JOIN (
                                 SELECT
                                   t_5."id"
                                 , t_5."customer"
                                 , t_5."amount"
                                 , t_5."weight"
                                 , t_5."change"
                                 , t_6."finds"
                                 FROM
                                   ((
                                    SELECT
                                      t_4."id"
                                    , t_4."customer"
                                    , t_4."amount"
                                    , t_4."weight"
                                    , row_number() OVER (PARTITION BY t_4."customer" ORDER BY t_4."amount" ASC) "change"
                                    FROM
                                      (
                                       SELECT
                                         t_3."id"
                                       , t_3."customer"
                                       , t_3."amount"
                                       , sum(t_3."$weight") "weight"
                                       FROM
                                         "test"."data"."orders$changes" t_3
                                       GROUP BY t_3."id", t_3."customer", t_3."amount"
                                    )  t_4
                                    WHERE (t_4."weight" <> 0)
                                 )  t_5
                                 CROSS JOIN UNNEST(ARRAY[true,false]) t_6 ("finds"))
                                 WHERE ((NOT t_6."finds") OR (t_5."change" = 1))
                              )  t_7 ON (("$ivm_group_key"(t_2."_ivm_customer") = "$ivm_group_key"(t_7."customer")) AND t_7."finds"))
                              WHERE ((NOT t_7."finds") OR (t_2."$stored_row" IS NOT NULL))
                           )  t_8
                        )  t_9
                     )  t_10
                     WHERE (t_10."recency" <= 1)
                  )  t_11
               )  t_12
               WHERE IF((t_12."found" < -(t_12."least")), fail('A row to retract is not in the stored state'), true)
            )  t_13
            CROSS JOIN UNNEST("$ivm_copies"(t_13."weight")) t_14 ("copy"))
         )  t_15
      )  t_16
   )  t_17
)  t_18
WHERE IF(t_18."kept", false, ((NOT (t_18."stored_row" IS NOT NULL)) OR t_18."removed" OR ("$ivm_identity"(ROW(t_18."rank_2", t_18."total_2")) <> "$ivm_identity"(ROW(t_18."rank", t_18."total")))));
