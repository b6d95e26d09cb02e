-- SELECT o.id, c.region FROM orders o JOIN customers c ON o.customer = c.id
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_14."id"
, t_14."region"
, greatest(t_14."weight", BIGINT '0') "$copies"
, t_14."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_13."id"
   , t_13."region"
   , t_13."weight"
   , t_13."row"
   , t_13."stored_row"
   , t_13."nth"
   , count(t_13."stored_row") OVER (PARTITION BY t_13."row") "found"
   FROM
     (
      SELECT
        t_12."id"
      , t_12."region"
      , t_12."weight"
      , t_12."row"
      , t_2."$stored_row" "stored_row"
      , row_number() OVER (PARTITION BY t_12."row") "nth"
      FROM
        ("test"."data"."$view$previous" t_2
      RIGHT JOIN (
         SELECT
           t_11."id"
         , t_11."region"
         , t_11."weight"
         , row_number() OVER (PARTITION BY t_11."all") "row"
         FROM
           (
            SELECT
              t_10."id"
            , t_10."region"
            , t_10."weight"
            , sign(length("$ivm_identity"((t_10."weight" IS NULL)))) "all"
            FROM
              (
               SELECT
                 t_9."id"
               , t_9."region"
               , sum(t_9."weight") "weight"
               FROM
                 (
                  SELECT
                    t_5."id"
                  , t_5."customer"
                  , t_6."id" "id_2"
                  , t_6."region"
                  , t_5."weight"
                  FROM
                    ((
                     SELECT
                       t_4."id"
                     , t_4."customer"
                     , t_4."weight"
                     FROM
                       (
                        SELECT
                          t_3."id"
                        , t_3."customer"
                        , sum(t_3."$weight") "weight"
                        FROM
                          "test"."data"."orders$changes" t_3
                        GROUP BY t_3."id", t_3."customer"
                     )  t_4
                     WHERE (t_4."weight" <> 0)
                  )  t_5
                  INNER JOIN "test"."data"."customers$current" t_6 ON (t_5."customer" = t_6."id"))
UNION ALL                   SELECT
                    t_8."id"
                  , t_8."customer"
                  , t_7."id" "id_2"
                  , t_7."region"
                  , t_7."$weight" "weight"
                  FROM
                    ("test"."data"."customers$changes" t_7
                  INNER JOIN "test"."data"."orders$previous" t_8 ON (t_8."customer" = t_7."id"))
               )  t_9
               GROUP BY t_9."id", t_9."region"
            )  t_10
            WHERE (t_10."weight" <> 0)
         )  t_11
      )  t_12 ON (("$ivm_identity"(ROW(t_2."id", t_2."region")) = "$ivm_identity"(ROW(t_12."id", t_12."region"))) AND (t_12."weight" < 0)))
   )  t_13
   WHERE ((NOT (t_13."weight" < 0)) OR (t_13."nth" <= -(t_13."weight")))
)  t_14
WHERE IF((t_14."found" < -(t_14."weight")), fail('A row to retract is not in the stored state'), true);
