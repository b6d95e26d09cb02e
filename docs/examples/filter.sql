-- SELECT id, amount * 2 AS doubled FROM orders WHERE amount > 10
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_7."id"
, t_7."doubled"
, greatest(t_7."weight", BIGINT '0') "$copies"
, t_7."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_6."id"
   , t_6."doubled"
   , t_6."weight"
   , t_6."row"
   , t_2."$stored_row" "stored_row"
   , row_number() OVER (PARTITION BY t_6."row") "nth"
   , count(t_2."$stored_row") OVER (PARTITION BY t_6."row") "found"
   FROM
     ("test"."data"."$view$previous" t_2
   RIGHT JOIN (
      SELECT
        t_5."id"
      , t_5."doubled"
      , t_5."weight"
      , row_number() OVER () "row"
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
   )  t_6 ON (("$ivm_identity"(ROW(t_2."id", t_2."doubled")) = "$ivm_identity"(ROW(t_6."id", t_6."doubled"))) AND (t_6."weight" < 0)))
)  t_7
WHERE IF((t_7."found" < -(t_7."weight")), fail('A row to retract is not in the stored state'), ((NOT (t_7."weight" < 0)) OR (t_7."nth" <= -(t_7."weight"))));
