-- SELECT id, rank() OVER (PARTITION BY customer ORDER BY amount) AS place FROM orders
-- The rows that each stage writes after a refresh in which every input changed.

WITH
  "$affected" AS (
   SELECT t_4."customer"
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
   GROUP BY t_4."customer"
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
           t_6."id"
         , t_6."rank"
         , t_6."customer"
         , CAST(null AS bigint) "stored_row"
         FROM
           (
            SELECT
              t_2."id"
            , t_2."customer"
            , t_2."amount"
            , rank() OVER (PARTITION BY t_2."customer" ORDER BY t_2."amount" ASC) "rank"
            FROM
              ("test"."data"."orders$current" t_2
            INNER JOIN "$affected" t_5 ON ("$ivm_group_key"(t_2."customer") = "$ivm_group_key"(t_5."customer")))
         )  t_6
UNION ALL          SELECT
           t_7."id"
         , t_7."place" "rank"
         , t_7."_ivm_customer" "customer"
         , t_7."$stored_row" "stored_row"
         FROM
           ("test"."data"."$view$previous" t_7
         INNER JOIN "$affected" t_8 ON ("$ivm_group_key"(t_7."_ivm_customer") = "$ivm_group_key"(t_8."customer")))
      )  t_9
      GROUP BY t_9."id", t_9."rank", t_9."customer"
   )  t_10
   WHERE (t_10."surplus" <> 0)
)  t_11
LEFT JOIN UNNEST(slice(t_11."stored_rows", 1, greatest(-(t_11."surplus"), BIGINT '0'))) t_12 ("stored_row") ON true);
