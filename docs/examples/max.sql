-- SELECT customer, max(amount) AS largest FROM orders GROUP BY customer
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_9."customer"
, IF(t_9."lost", t_9."max_3", t_9."max") "largest"
, t_9."count" "_ivm_count"
, IF(t_9."lost", t_9."max_3", t_9."max") "_ivm_max"
, IF((t_9."count" < 0), fail('A row to retract is not in the stored state'), IF((t_9."count" > 0), BIGINT '1', BIGINT '0')) "$copies"
, t_9."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_8."row"
   , any_value(t_8."customer") "customer"
   , any_value(t_8."count") "count"
   , any_value(t_8."max") "max"
   , any_value(t_8."count_2") "count_2"
   , any_value(t_8."max_2") "max_2"
   , any_value(t_8."stored_row") "stored_row"
   , any_value(t_8."lost") "lost"
   , max(t_3."amount") FILTER (WHERE t_3."present") "max_3"
   FROM
     ((
      SELECT
        t_2."customer"
      , t_2."amount"
      , true "present"
      FROM
        "test"."data"."orders$current" t_2
   )  t_3
   RIGHT JOIN (
      SELECT
        t_7."customer"
      , t_7."count"
      , t_7."max"
      , t_7."count_2"
      , t_7."max_2"
      , t_7."stored_row"
      , t_7."lost"
      , row_number() OVER () "row"
      FROM
        (
         SELECT
           t_6."customer"
         , (COALESCE(t_4."_ivm_count", BIGINT '0') + COALESCE(t_6."count", BIGINT '0')) "count"
         , IF(((t_6."max" IS NULL) OR ((t_4."_ivm_max" IS NOT NULL) AND (greatest(t_4."_ivm_max", t_6."max") IS NOT DISTINCT FROM t_4."_ivm_max"))), t_4."_ivm_max", t_6."max") "max"
         , t_4."_ivm_count" "count_2"
         , t_4."_ivm_max" "max_2"
         , t_4."$stored_row" "stored_row"
         , COALESCE(((t_6."max_2" IS NOT NULL) AND (greatest(t_6."max_2", IF(((t_6."max" IS NULL) OR ((t_4."_ivm_max" IS NOT NULL) AND (greatest(t_4."_ivm_max", t_6."max") IS NOT DISTINCT FROM t_4."_ivm_max"))), t_4."_ivm_max", t_6."max")) IS NOT DISTINCT FROM t_6."max_2")), false) "lost"
         FROM
           ("test"."data"."$view$previous" t_4
         RIGHT JOIN (
            SELECT
              t_5."customer"
            , sum(t_5."$weight") "count"
            , max(t_5."amount") FILTER (WHERE (t_5."$weight" > 0)) "max"
            , max(t_5."amount") FILTER (WHERE (t_5."$weight" < 0)) "max_2"
            FROM
              "test"."data"."orders$changes" t_5
            GROUP BY t_5."customer"
         )  t_6 ON ("$ivm_group_key"(t_4."customer") = "$ivm_group_key"(t_6."customer")))
      )  t_7
      WHERE ((t_7."lost" OR ("$ivm_identity"(ROW(t_7."count", t_7."max")) <> "$ivm_identity"(ROW(t_7."count_2", t_7."max_2")))) AND ((t_7."stored_row" IS NOT NULL) OR (t_7."count" <> 0)))
   )  t_8 ON (("$ivm_group_key"(t_3."customer") = "$ivm_group_key"(t_8."customer")) AND t_8."lost" AND (t_8."count" > 0)))
   GROUP BY t_8."row"
)  t_9;
