-- SELECT id, amount * 2 AS doubled FROM orders WHERE amount > 10
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_6."id"
, t_6."doubled"
, greatest(t_6."surplus", BIGINT '0') "$copies"
, t_7."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_5."id"
   , t_5."doubled"
   , t_5."surplus"
   , t_5."stored_rows"
   FROM
     (
      SELECT
        t_4."id"
      , t_4."doubled"
      , sum(t_4."weight") "surplus"
      , array_agg(t_4."stored_row") FILTER (WHERE (t_4."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_2."id"
         , IF((t_2."$weight" <> 0), (t_2."amount" * 2)) "doubled"
         , t_2."$weight" "weight"
         , CAST(null AS bigint) "stored_row"
         FROM
           "test"."data"."orders$changes" t_2
         WHERE (t_2."amount" > 10)
UNION ALL          SELECT
           t_3."id"
         , t_3."doubled"
         , BIGINT '0' "weight"
         , t_3."$stored_row" "stored_row"
         FROM
           "test"."data"."$view$previous" t_3
      )  t_4
      GROUP BY t_4."id", t_4."doubled"
   )  t_5
   WHERE ((t_5."surplus" <> 0) AND IF((COALESCE(cardinality(t_5."stored_rows"), BIGINT '0') < -(t_5."surplus")), fail('A row to retract is not in the stored state'), true))
)  t_6
LEFT JOIN UNNEST(slice(t_6."stored_rows", 1, greatest(-(t_6."surplus"), BIGINT '0'))) t_7 ("stored_row") ON true);
