-- SELECT o.id, c.region FROM orders o JOIN customers c ON o.customer = c.id
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_12."id"
, t_12."region"
, greatest(t_12."surplus", BIGINT '0') "$copies"
, t_13."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_11."id"
   , t_11."region"
   , t_11."surplus"
   , t_11."stored_rows"
   FROM
     (
      SELECT
        t_10."id"
      , t_10."region"
      , sum(t_10."weight") "surplus"
      , array_agg(t_10."stored_row") FILTER (WHERE (t_10."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_8."id"
         , t_8."region"
         , t_8."weight"
         , CAST(null AS bigint) "stored_row"
         FROM
           (
            SELECT
              t_4."id"
            , t_4."customer"
            , t_5."id" "id_2"
            , t_5."region"
            , t_4."weight"
            FROM
              ((
               SELECT
                 t_3."id"
               , t_3."customer"
               , t_3."weight"
               FROM
                 (
                  SELECT
                    t_2."id"
                  , t_2."customer"
                  , sum(t_2."$weight") "weight"
                  FROM
                    "test"."data"."orders$changes" t_2
                  GROUP BY t_2."id", t_2."customer"
               )  t_3
               WHERE (t_3."weight" <> 0)
            )  t_4
            INNER JOIN "test"."data"."customers$current" t_5 ON (t_4."customer" = t_5."id"))
UNION ALL             SELECT
              t_7."id"
            , t_7."customer"
            , t_6."id" "id_2"
            , t_6."region"
            , t_6."$weight" "weight"
            FROM
              ("test"."data"."customers$changes" t_6
            INNER JOIN "test"."data"."orders$previous" t_7 ON (t_7."customer" = t_6."id"))
         )  t_8
UNION ALL          SELECT
           t_9."id"
         , t_9."region"
         , BIGINT '0' "weight"
         , t_9."$stored_row" "stored_row"
         FROM
           "test"."data"."$view$previous" t_9
      )  t_10
      GROUP BY t_10."id", t_10."region"
   )  t_11
   WHERE ((t_11."surplus" <> 0) AND IF((COALESCE(cardinality(t_11."stored_rows"), BIGINT '0') < -(t_11."surplus")), fail('A row to retract is not in the stored state'), true))
)  t_12
LEFT JOIN UNNEST(slice(t_12."stored_rows", 1, greatest(-(t_12."surplus"), BIGINT '0'))) t_13 ("stored_row") ON true);
