-- SELECT id FROM orders WHERE day > current_date - INTERVAL '30' DAY
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_11."id"
, greatest(t_11."weight", BIGINT '0') "$copies"
, t_11."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_10."id"
   , t_10."weight"
   , t_10."row"
   , t_10."stored_row"
   , t_10."nth"
   , count(t_10."stored_row") OVER (PARTITION BY t_10."row") "found"
   FROM
     (
      SELECT
        t_9."id"
      , t_9."weight"
      , t_9."row"
      , t_2."$stored_row" "stored_row"
      , row_number() OVER (PARTITION BY t_9."row") "nth"
      FROM
        ("test"."data"."$view$previous" t_2
      RIGHT JOIN (
         SELECT
           t_8."id"
         , t_8."weight"
         , row_number() OVER (PARTITION BY t_8."all") "row"
         FROM
           (
            SELECT
              t_7."id"
            , t_7."weight"
            , sign(length("$ivm_identity"((t_7."weight" IS NULL)))) "all"
            FROM
              (
               SELECT
                 t_6."id"
               , sum(t_6."weight") "weight"
               FROM
                 (
                  SELECT
                    t_3."id"
                  , t_3."day"
                  , t_3."$weight" "weight"
                  FROM
                    "test"."data"."orders$changes" t_3
                  WHERE (t_3."day" > (DATE '2026-01-31' - INTERVAL '30' DAY))
UNION ALL                   SELECT
                    t_4."id"
                  , t_4."day"
                  , BIGINT '1' "weight"
                  FROM
                    "test"."data"."orders$previous" t_4
                  WHERE ((t_4."day" > (DATE '2026-01-31' - INTERVAL '30' DAY)) AND (((DATE '2026-01-30' - INTERVAL '30' DAY) IS NULL) OR (NOT (t_4."day" > (DATE '2026-01-30' - INTERVAL '30' DAY)))))
UNION ALL                   SELECT
                    t_5."id"
                  , t_5."day"
                  , BIGINT '-1' "weight"
                  FROM
                    "test"."data"."orders$previous" t_5
                  WHERE ((t_5."day" > (DATE '2026-01-30' - INTERVAL '30' DAY)) AND (((DATE '2026-01-31' - INTERVAL '30' DAY) IS NULL) OR (NOT (t_5."day" > (DATE '2026-01-31' - INTERVAL '30' DAY)))))
               )  t_6
               GROUP BY t_6."id"
            )  t_7
            WHERE (t_7."weight" <> 0)
         )  t_8
      )  t_9 ON (("$ivm_identity"(t_2."id") = "$ivm_identity"(t_9."id")) AND (t_9."weight" < 0)))
   )  t_10
   WHERE ((NOT (t_10."weight" < 0)) OR (t_10."nth" <= -(t_10."weight")))
)  t_11
WHERE IF((t_11."found" < -(t_11."weight")), fail('A row to retract is not in the stored state'), true);
