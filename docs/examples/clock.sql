-- SELECT id FROM orders WHERE day > current_date - INTERVAL '30' DAY
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_9."id"
, greatest(t_9."surplus", BIGINT '0') "$copies"
, t_10."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_8."id"
   , t_8."surplus"
   , t_8."stored_rows"
   FROM
     (
      SELECT
        t_7."id"
      , sum(t_7."weight") "surplus"
      , array_agg(t_7."stored_row") FILTER (WHERE (t_7."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_5."id"
         , t_5."weight"
         , CAST(null AS bigint) "stored_row"
         FROM
           (
            SELECT
              t_2."id"
            , t_2."day"
            , t_2."$weight" "weight"
            FROM
              "test"."data"."orders$changes" t_2
            WHERE (t_2."day" > (DATE '2026-01-31' - INTERVAL '30' DAY))
UNION ALL             SELECT
              t_3."id"
            , t_3."day"
            , BIGINT '1' "weight"
            FROM
              "test"."data"."orders$previous" t_3
            WHERE ((t_3."day" > (DATE '2026-01-31' - INTERVAL '30' DAY)) AND (((DATE '2026-01-30' - INTERVAL '30' DAY) IS NULL) OR (NOT (t_3."day" > (DATE '2026-01-30' - INTERVAL '30' DAY)))))
UNION ALL             SELECT
              t_4."id"
            , t_4."day"
            , BIGINT '-1' "weight"
            FROM
              "test"."data"."orders$previous" t_4
            WHERE ((t_4."day" > (DATE '2026-01-30' - INTERVAL '30' DAY)) AND (((DATE '2026-01-31' - INTERVAL '30' DAY) IS NULL) OR (NOT (t_4."day" > (DATE '2026-01-31' - INTERVAL '30' DAY)))))
         )  t_5
UNION ALL          SELECT
           t_6."id"
         , BIGINT '0' "weight"
         , t_6."$stored_row" "stored_row"
         FROM
           "test"."data"."$view$previous" t_6
      )  t_7
      GROUP BY t_7."id"
   )  t_8
   WHERE ((t_8."surplus" <> 0) AND IF((COALESCE(cardinality(t_8."stored_rows"), BIGINT '0') < -(t_8."surplus")), fail('A row to retract is not in the stored state'), true))
)  t_9
LEFT JOIN UNNEST(slice(t_9."stored_rows", 1, greatest(-(t_9."surplus"), BIGINT '0'))) t_10 ("stored_row") ON true);
