-- SELECT customer, id FROM (SELECT *, row_number() OVER (PARTITION BY customer ORDER BY id DESC) AS n FROM orders) WHERE n = 1
-- The rows that each stage writes after a refresh in which every input changed.

WITH
  "$affected" AS (
   SELECT t_4."customer"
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
   GROUP BY t_4."customer"
)
SELECT
  t_11."customer"
, t_11."id"
, greatest(t_11."surplus", BIGINT '0') "$copies"
, t_12."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_10."customer"
   , t_10."id"
   , t_10."surplus"
   , t_10."stored_rows"
   FROM
     (
      SELECT
        t_9."customer"
      , t_9."id"
      , sum(IF((t_9."stored_row" IS NULL), BIGINT '1', BIGINT '-1')) "surplus"
      , array_agg(t_9."stored_row") FILTER (WHERE (t_9."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_6."customer"
         , t_6."id"
         , CAST(null AS bigint) "stored_row"
         FROM
           (
            SELECT
              t_2."id"
            , t_2."customer"
            , row_number() OVER (PARTITION BY t_2."customer" ORDER BY t_2."id" DESC) "row_number"
            FROM
              ("test"."data"."orders$current" t_2
            INNER JOIN "$affected" t_5 ON ("$ivm_group_key"(t_2."customer") = "$ivm_group_key"(t_5."customer")))
         )  t_6
         WHERE (t_6."row_number" <= 1)
UNION ALL          SELECT
           t_7."customer"
         , t_7."id"
         , t_7."$stored_row" "stored_row"
         FROM
           ("test"."data"."$view$previous" t_7
         INNER JOIN "$affected" t_8 ON ("$ivm_group_key"(t_7."customer") = "$ivm_group_key"(t_8."customer")))
      )  t_9
      GROUP BY t_9."customer", t_9."id"
   )  t_10
   WHERE (t_10."surplus" <> 0)
)  t_11
LEFT JOIN UNNEST(slice(t_11."stored_rows", 1, greatest(-(t_11."surplus"), BIGINT '0'))) t_12 ("stored_row") ON true);
