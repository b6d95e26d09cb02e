-- SELECT id, avg(amount) OVER (PARTITION BY customer ORDER BY day ROWS 6 PRECEDING) AS mean FROM orders
-- The rows that each stage writes after a refresh in which every input changed.

WITH
  "$affected" AS (
   SELECT
     t_5."customer"
   , min(t_5."day") "low"
   , max(t_5."day") "high"
   , bool_and((t_5."day" IS NOT NULL)) "ordered"
   FROM
     (
      SELECT
        t_4."id"
      , t_4."customer"
      , t_4."day"
      , t_4."amount"
      , sum(t_4."$weight") "weight"
      FROM
        "test"."data"."orders$changes" t_4
      GROUP BY t_4."id", t_4."customer", t_4."day", t_4."amount"
   )  t_5
   WHERE (t_5."weight" <> 0)
   GROUP BY t_5."customer"
)
, "$reach" AS (
   SELECT
     t_7."customer"
   , IF(t_7."ordered", t_7."low") "write_from"
   , element_at(t_7."above", 6) "write_to"
   , element_at(t_7."below", 6) "read_from"
   , element_at(t_7."above", 6) "read_to"
   FROM
     (
      SELECT
        t_6."customer"
      , t_6."low"
      , t_6."high"
      , t_6."ordered"
      , max(t_3."_ivm_day", 6) FILTER (WHERE (t_3."_ivm_day" < IF(t_6."ordered", t_6."low"))) "below"
      , min(t_3."_ivm_day", 6) FILTER (WHERE (t_3."_ivm_day" > IF(t_6."ordered", t_6."high"))) "above"
      FROM
        ("test"."data"."$view$previous" t_3
      RIGHT JOIN "$affected" t_6 ON ("$ivm_group_key"(t_3."_ivm_customer") = "$ivm_group_key"(t_6."customer")))
      GROUP BY t_6."customer", t_6."low", t_6."high", t_6."ordered"
   )  t_7
)
SELECT
  t_15."id"
, t_15."avg" "mean"
, t_15."customer" "_ivm_customer"
, t_15."day" "_ivm_day"
, greatest(t_15."surplus", BIGINT '0') "$copies"
, t_16."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_14."id"
   , t_14."avg"
   , t_14."customer"
   , t_14."day"
   , t_14."surplus"
   , t_14."stored_rows"
   FROM
     (
      SELECT
        t_13."id"
      , any_value(t_13."avg") "avg"
      , t_13."customer"
      , t_13."day"
      , sum(IF((t_13."stored_row" IS NULL), BIGINT '1', BIGINT '-1')) "surplus"
      , array_agg(t_13."stored_row") FILTER (WHERE (t_13."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_12."id"
         , t_12."avg"
         , t_12."customer"
         , t_12."day"
         , t_12."stored_row"
         , "$ivm_identity"(t_12."avg") "identity"
         FROM
           (
            SELECT
              t_9."id"
            , t_9."avg"
            , t_9."customer"
            , t_9."day"
            , CAST(null AS bigint) "stored_row"
            FROM
              (
               SELECT
                 t_2."id"
               , t_2."customer"
               , t_2."day"
               , t_2."amount"
               , IF((t_2."day" IS NULL), (t_8."write_to" IS NULL), (COALESCE((t_8."write_from" <= t_2."day"), true) AND COALESCE((t_2."day" <= t_8."write_to"), true))) "written"
               , avg(t_2."amount") OVER (PARTITION BY t_2."customer" ORDER BY t_2."day" ASC, "$ivm_identity"(ROW(t_2."id", t_2."customer", t_2."day", t_2."amount")) ASC NULLS LAST ROWS 6 PRECEDING) "avg"
               FROM
                 ("test"."data"."orders$current" t_2
               INNER JOIN "$reach" t_8 ON ("$ivm_group_key"(t_2."customer") = "$ivm_group_key"(t_8."customer")))
               WHERE IF((t_2."day" IS NULL), (t_8."read_to" IS NULL), (COALESCE((t_8."read_from" <= t_2."day"), true) AND COALESCE((t_2."day" <= t_8."read_to"), true)))
            )  t_9
            WHERE t_9."written"
UNION ALL             SELECT
              t_10."id"
            , t_10."mean" "avg"
            , t_10."_ivm_customer" "customer"
            , t_10."_ivm_day" "day"
            , t_10."$stored_row" "stored_row"
            FROM
              ("test"."data"."$view$previous" t_10
            INNER JOIN "$reach" t_11 ON ("$ivm_group_key"(t_10."_ivm_customer") = "$ivm_group_key"(t_11."customer")))
            WHERE IF((t_10."_ivm_day" IS NULL), (t_11."write_to" IS NULL), (COALESCE((t_11."write_from" <= t_10."_ivm_day"), true) AND COALESCE((t_10."_ivm_day" <= t_11."write_to"), true)))
         )  t_12
      )  t_13
      GROUP BY t_13."id", t_13."customer", t_13."day", t_13."identity"
   )  t_14
   WHERE (t_14."surplus" <> 0)
)  t_15
LEFT JOIN UNNEST(slice(t_15."stored_rows", 1, greatest(-(t_15."surplus"), BIGINT '0'))) t_16 ("stored_row") ON true);
