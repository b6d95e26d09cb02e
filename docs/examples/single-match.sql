-- SELECT region, n FROM customers LEFT JOIN (SELECT customer, count(*) AS n FROM orders GROUP BY 1) ON customer = id
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_5."customer"
, t_5."count"
, t_5."count" "_ivm_count"
, IF((t_5."count" < 0), fail('A row to retract is not in the stored state'), IF((t_5."count" > 0), BIGINT '1', BIGINT '0')) "$copies"
, t_5."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_4."customer"
   , (COALESCE(t_2."_ivm_count", BIGINT '0') + COALESCE(t_4."count", BIGINT '0')) "count"
   , t_2."_ivm_count" "count_2"
   , t_2."$stored_row" "stored_row"
   , false "lost"
   FROM
     ("test"."data"."$aggregate_1$previous" t_2
   RIGHT JOIN (
      SELECT
        t_3."customer"
      , sum(t_3."$weight") "count"
      FROM
        "test"."data"."orders$changes" t_3
      GROUP BY t_3."customer"
   )  t_4 ON ("$ivm_group_key"(t_2."customer") = "$ivm_group_key"(t_4."customer")))
)  t_5
WHERE ((t_5."lost" OR ("$ivm_identity"(t_5."count") <> "$ivm_identity"(t_5."count_2"))) AND ((t_5."stored_row" IS NOT NULL) OR (t_5."count" <> 0)));

SELECT
  t_16."region"
, t_16."n"
, greatest(t_16."weight", BIGINT '0') "$copies"
, t_16."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_15."region"
   , t_15."n"
   , t_15."weight"
   , t_15."row"
   , t_15."stored_row"
   , t_15."nth"
   , count(t_15."stored_row") OVER (PARTITION BY t_15."row") "found"
   FROM
     (
      SELECT
        t_14."region"
      , t_14."n"
      , t_14."weight"
      , t_14."row"
      , t_2."$stored_row" "stored_row"
      , row_number() OVER (PARTITION BY t_14."row") "nth"
      FROM
        ("test"."data"."$view$previous" t_2
      RIGHT JOIN (
         SELECT
           t_13."region"
         , t_13."n"
         , t_13."weight"
         , row_number() OVER (PARTITION BY t_13."all") "row"
         FROM
           (
            SELECT
              t_12."region"
            , t_12."n"
            , t_12."weight"
            , sign(length("$ivm_identity"((t_12."weight" IS NULL)))) "all"
            FROM
              (
               SELECT
                 t_11."region"
               , t_11."n"
               , sum(t_11."weight") "weight"
               FROM
                 (
                  SELECT
                    t_5."id"
                  , t_5."region"
                  , IF(t_4."matched", t_4."customer") "customer"
                  , IF(t_4."matched", t_4."n") "n"
                  , t_5."$weight" "weight"
                  FROM
                    ((
                     SELECT
                       t_3."customer"
                     , t_3."count" "n"
                     , true "matched"
                     FROM
                       "test"."data"."$aggregate_1$current" t_3
                  )  t_4
                  RIGHT JOIN "test"."data"."customers$changes" t_5 ON (t_4."customer" = t_5."id"))
UNION ALL                   SELECT
                    t_6."id"
                  , t_6."region"
                  , IF(t_10."matched", t_9."customer") "customer"
                  , IF(t_10."matched", t_9."n") "n"
                  , IF(t_10."matched", t_9."weight", -(t_9."weight")) "weight"
                  FROM
                    (("test"."data"."customers$previous" t_6
                  INNER JOIN (
                     SELECT
                       t_8."customer"
                     , t_8."n"
                     , t_8."weight"
                     FROM
                       (
                        SELECT
                          t_7."customer"
                        , t_7."count" "n"
                        , sum(t_7."$weight") "weight"
                        FROM
                          "test"."data"."$aggregate_1$changes" t_7
                        GROUP BY t_7."customer", t_7."count"
                     )  t_8
                     WHERE (t_8."weight" <> 0)
                  )  t_9 ON (t_9."customer" = t_6."id"))
                  CROSS JOIN UNNEST(ARRAY[true,false]) t_10 ("matched"))
               )  t_11
               GROUP BY t_11."region", t_11."n"
            )  t_12
            WHERE (t_12."weight" <> 0)
         )  t_13
      )  t_14 ON (("$ivm_identity"(ROW(t_2."region", t_2."n")) = "$ivm_identity"(ROW(t_14."region", t_14."n"))) AND (t_14."weight" < 0)))
   )  t_15
   WHERE ((NOT (t_15."weight" < 0)) OR (t_15."nth" <= -(t_15."weight")))
)  t_16
WHERE IF((t_16."found" < -(t_16."weight")), fail('A row to retract is not in the stored state'), true);
