-- SELECT id, amount * 2 AS doubled FROM orders WHERE amount > 10
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_9."id"
, t_9."doubled"
, greatest(t_9."weight", BIGINT '0') "$copies"
, t_9."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_8."id"
   , t_8."doubled"
   , t_8."weight"
   , t_8."row"
   , t_8."stored_row"
   , t_8."nth"
   , count(t_8."stored_row") OVER (PARTITION BY t_8."row") "found"
   FROM
     (
      SELECT
        t_7."id"
      , t_7."doubled"
      , t_7."weight"
      , t_7."row"
      , t_2."$stored_row" "stored_row"
      , row_number() OVER (PARTITION BY t_7."row") "nth"
      FROM
        ("test"."data"."$view$previous" t_2
      RIGHT JOIN (
         SELECT
           t_6."id"
         , t_6."doubled"
         , t_6."weight"
         , row_number() OVER (PARTITION BY t_6."all") "row"
         FROM
           (
            SELECT
              t_5."id"
            , t_5."doubled"
            , t_5."weight"
            , sign(length("$ivm_identity"((t_5."weight" IS NULL)))) "all"
            FROM
              (
               SELECT
                 t_4."id"
               , t_4."doubled"
               , sum(t_4."weight") "weight"
               FROM
                 (
                  SELECT
                    t_3."id"
                  , IF((t_3."$weight" <> 0), (t_3."amount" * 2)) "doubled"
                  , t_3."$weight" "weight"
                  FROM
                    "test"."data"."orders$changes" t_3
                  WHERE (t_3."amount" > 10)
               )  t_4
               GROUP BY t_4."id", t_4."doubled"
            )  t_5
            WHERE (t_5."weight" <> 0)
         )  t_6
      )  t_7 ON (("$ivm_identity"(ROW(t_2."id", t_2."doubled")) = "$ivm_identity"(ROW(t_7."id", t_7."doubled"))) AND (t_7."weight" < 0)))
   )  t_8
   WHERE ((NOT (t_8."weight" < 0)) OR (t_8."nth" <= -(t_8."weight")))
)  t_9
WHERE IF((t_9."found" < -(t_9."weight")), fail('A row to retract is not in the stored state'), true);
