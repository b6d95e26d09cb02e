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
SELECT
  t_16."id"
, t_16."avg" "mean"
, t_16."customer" "_ivm_customer"
, t_16."day" "_ivm_day"
, greatest(t_16."surplus", BIGINT '0') "$copies"
, t_17."stored_row" "$stored_row"
FROM
  ((
   SELECT
     t_15."id"
   , t_15."avg"
   , t_15."customer"
   , t_15."day"
   , t_15."surplus"
   , t_15."stored_rows"
   FROM
     (
      SELECT
        t_14."id"
      , any_value(t_14."avg") "avg"
      , t_14."customer"
      , t_14."day"
      , sum(IF((t_14."stored_row" IS NULL), BIGINT '1', BIGINT '-1')) "surplus"
      , array_agg(t_14."stored_row") FILTER (WHERE (t_14."stored_row" IS NOT NULL)) "stored_rows"
      FROM
        (
         SELECT
           t_13."id"
         , t_13."avg"
         , t_13."customer"
         , t_13."day"
         , t_13."stored_row"
         , "$ivm_identity"(t_13."avg") "identity"
         FROM
           (
            SELECT
              t_8."id"
            , t_8."avg"
            , t_8."customer"
            , t_8."day"
            , CAST(null AS bigint) "stored_row"
            FROM
              (
               SELECT
                 t_2."id"
               , t_2."customer"
               , t_2."day"
               , t_2."amount"
               , IF((t_2."day" IS NULL), (element_at(t_7."above", 6) IS NULL), (COALESCE((IF(t_7."ordered", t_7."low") <= t_2."day"), true) AND COALESCE((t_2."day" <= element_at(t_7."above", 6)), true))) "written"
               , avg(t_2."amount") OVER (PARTITION BY t_2."customer" ORDER BY t_2."day" ASC, "$ivm_identity"(ROW(t_2."id", t_2."customer", t_2."day", t_2."amount")) ASC NULLS LAST ROWS 6 PRECEDING) "avg"
               FROM
                 ("test"."data"."orders$current" t_2
               INNER JOIN (
                  SELECT
                    t_6."customer"
                  , t_6."low"
                  , t_6."high"
                  , t_6."ordered"
                  , max(t_3."_ivm_day", 6) FILTER (WHERE ((t_3."_ivm_day" < IF(t_6."ordered", t_6."low")) AND COALESCE((CAST(null AS date) <= t_3."_ivm_day"), true))) "below"
                  , min(t_3."_ivm_day", 6) FILTER (WHERE (t_3."_ivm_day" > IF(t_6."ordered", t_6."high"))) "above"
                  FROM
                    ("test"."data"."$view$previous" t_3
                  RIGHT JOIN "$affected" t_6 ON ("$ivm_group_key"(t_3."_ivm_customer") = "$ivm_group_key"(t_6."customer")))
                  GROUP BY t_6."customer", t_6."low", t_6."high", t_6."ordered"
               )  t_7 ON ("$ivm_group_key"(t_2."customer") = "$ivm_group_key"(t_7."customer")))
               WHERE IF((t_2."day" IS NULL), (element_at(t_7."above", 6) IS NULL), (COALESCE((element_at(t_7."below", 6) <= t_2."day"), true) AND COALESCE((t_2."day" <= element_at(t_7."above", 6)), true)))
            )  t_8
            WHERE t_8."written"
UNION ALL             SELECT
              t_9."id"
            , t_9."mean" "avg"
            , t_9."_ivm_customer" "customer"
            , t_9."_ivm_day" "day"
            , t_9."$stored_row" "stored_row"
            FROM
              ("test"."data"."$view$previous" t_9
            INNER JOIN (
               SELECT
                 t_11."customer"
               , t_11."low"
               , t_11."high"
               , t_11."ordered"
               , min(t_10."_ivm_day", 6) FILTER (WHERE (t_10."_ivm_day" > IF(t_11."ordered", t_11."high"))) "above"
               FROM
                 ("test"."data"."$view$previous" t_10
               RIGHT JOIN "$affected" t_11 ON ("$ivm_group_key"(t_10."_ivm_customer") = "$ivm_group_key"(t_11."customer")))
               GROUP BY t_11."customer", t_11."low", t_11."high", t_11."ordered"
            )  t_12 ON ("$ivm_group_key"(t_9."_ivm_customer") = "$ivm_group_key"(t_12."customer")))
            WHERE IF((t_9."_ivm_day" IS NULL), (element_at(t_12."above", 6) IS NULL), (COALESCE((IF(t_12."ordered", t_12."low") <= t_9."_ivm_day"), true) AND COALESCE((t_9."_ivm_day" <= element_at(t_12."above", 6)), true)))
         )  t_13
      )  t_14
      GROUP BY t_14."id", t_14."customer", t_14."day", t_14."identity"
   )  t_15
   WHERE (t_15."surplus" <> 0)
)  t_16
LEFT JOIN UNNEST(slice(t_16."stored_rows", 1, greatest(-(t_16."surplus"), BIGINT '0'))) t_17 ("stored_row") ON true);
