-- SELECT id, rank() OVER (PARTITION BY customer ORDER BY amount) AS place FROM orders
-- The rows that each stage writes after a refresh in which every input changed.

WITH
  "$affected" AS (
   SELECT t_6."customer"
   FROM
     (
      SELECT
        t_5."id"
      , t_5."customer"
      , t_5."amount"
      , sum(t_5."$weight") "weight"
      FROM
        "test"."data"."orders$changes" t_5
      GROUP BY t_5."id", t_5."customer", t_5."amount"
   )  t_6
   WHERE (t_6."weight" <> 0)
   GROUP BY t_6."customer"
)
SELECT
  t_11."id"
, t_11."rank" "place"
, t_11."customer" "_ivm_customer"
, greatest(t_11."surplus", BIGINT '0') "$copies"
, t_12."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_10."id"
   , t_10."rank"
   , t_10."customer"
   , t_10."surplus"
   , t_10."stored_rows"
   FROM
     (
      SELECT
        t_9."id"
      , t_9."rank"
      , t_9."customer"
      , sum(IF((t_9."stored_row" IS NULL), BIGINT '1', BIGINT '-1')) "surplus"
      , array_agg(t_9."stored_row") FILTER (WHERE (t_9."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_8."id"
         , IF((t_8."stored_row" IS NULL), t_8."rank_2", t_8."rank") "rank"
         , t_8."customer"
         , t_8."stored_row"
         FROM
           (
            SELECT
              t_4."id"
            , t_4."customer"
            , t_4."amount"
            , t_4."rank"
            , t_4."stored_row"
            , rank() OVER (PARTITION BY t_4."customer", t_4."stored_row" ORDER BY t_4."amount" ASC) "rank_2"
            FROM
              ((
               SELECT
                 t_2."id"
               , t_2."customer"
               , t_2."amount"
               , CAST(null AS bigint) "rank"
               , CAST(null AS bigint) "stored_row"
               FROM
                 "test"."data"."orders$current" t_2
UNION ALL                SELECT
                 t_3."id"
               , t_3."_ivm_customer" "customer"
               , CAST(null AS bigint) "amount"
               , t_3."place" "rank"
               , t_3."$stored_row" "stored_row"
               FROM
                 "test"."data"."$view$previous" t_3
            )  t_4
            INNER JOIN "$affected" t_7 ON ("$ivm_group_key"(t_4."customer") = "$ivm_group_key"(t_7."customer")))
         )  t_8
      )  t_9
      GROUP BY t_9."id", t_9."rank", t_9."customer"
   )  t_10
   WHERE (t_10."surplus" <> 0)
)  t_11
LEFT JOIN UNNEST(slice(t_11."stored_rows", 1, greatest(-(t_11."surplus"), BIGINT '0'))) t_12 ("stored_row") ON true);
