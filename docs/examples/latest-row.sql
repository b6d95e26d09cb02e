-- SELECT customer, id FROM (SELECT *, row_number() OVER (PARTITION BY customer ORDER BY id DESC) AS n FROM orders) WHERE n = 1
-- The rows that each stage writes after a refresh in which every input changed.

WITH
  "$affected" AS (
   SELECT t_6."customer"
   FROM
     (
      SELECT
        t_5."id"
      , t_5."customer"
      , sum(t_5."$weight") "weight"
      FROM
        "test"."data"."orders$changes" t_5
      GROUP BY t_5."id", t_5."customer"
   )  t_6
   WHERE (t_6."weight" <> 0)
   GROUP BY t_6."customer"
)
SELECT
  t_10."customer"
, t_10."id"
, greatest(t_10."surplus", BIGINT '0') "$copies"
, t_11."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_9."customer"
   , t_9."id"
   , t_9."surplus"
   , t_9."stored_rows"
   FROM
     (
      SELECT
        t_8."customer"
      , t_8."id"
      , sum(IF((t_8."stored_row" IS NULL), BIGINT '1', BIGINT '-1')) "surplus"
      , array_agg(t_8."stored_row") FILTER (WHERE (t_8."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_4."id"
         , t_4."customer"
         , t_4."stored_row"
         , row_number() OVER (PARTITION BY t_4."customer", t_4."stored_row" ORDER BY t_4."id" DESC) "row_number"
         FROM
           ((
            SELECT
              t_2."id"
            , t_2."customer"
            , CAST(null AS bigint) "stored_row"
            FROM
              "test"."data"."orders$current" t_2
UNION ALL             SELECT
              t_3."id"
            , t_3."customer"
            , t_3."$stored_row" "stored_row"
            FROM
              "test"."data"."$view$previous" t_3
         )  t_4
         INNER JOIN "$affected" t_7 ON ("$ivm_group_key"(t_4."customer") = "$ivm_group_key"(t_7."customer")))
      )  t_8
      WHERE (t_8."row_number" <= 1)
      GROUP BY t_8."customer", t_8."id"
   )  t_9
   WHERE (t_9."surplus" <> 0)
)  t_10
LEFT JOIN UNNEST(slice(t_10."stored_rows", 1, greatest(-(t_10."surplus"), BIGINT '0'))) t_11 ("stored_row") ON true);
