-- SELECT customer, max(amount) AS largest FROM orders GROUP BY customer
-- The rows that each stage writes after a refresh in which every input changed.

SELECT
  t_11."customer"
, IF(t_11."lost", t_11."max_3", t_11."max") "largest"
, t_11."count" "_ivm_count"
, IF(t_11."lost", t_11."max_3", t_11."max") "_ivm_max"
, IF((t_11."count" < 0), fail('A row to retract is not in the stored state'), IF((t_11."count" > 0), BIGINT '1', BIGINT '0')) "$copies"
, t_11."stored_row" "$stored_row"
FROM
  (
   SELECT
     t_10."row"
   , any_value(t_10."customer") "customer"
   , any_value(t_10."count") "count"
   , any_value(t_10."max") "max"
   , any_value(t_10."count_2") "count_2"
   , any_value(t_10."max_2") "max_2"
   , any_value(t_10."stored_row") "stored_row"
   , any_value(t_10."lost") "lost"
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
        t_9."customer"
      , t_9."count"
      , t_9."max"
      , t_9."count_2"
      , t_9."max_2"
      , t_9."stored_row"
      , t_9."lost"
      , row_number() OVER (PARTITION BY t_9."all") "row"
      FROM
        (
         SELECT
           t_8."customer"
         , t_8."count"
         , t_8."max"
         , t_8."count_2"
         , t_8."max_2"
         , t_8."stored_row"
         , t_8."lost"
         , sign(length("$ivm_identity"((t_8."lost" IS NULL)))) "all"
         FROM
           (
            SELECT
              t_7."customer"
            , (COALESCE(t_4."_ivm_count", BIGINT '0') + COALESCE(t_7."count", BIGINT '0')) "count"
            , IF(((t_7."max" IS NULL) OR ((t_4."_ivm_max" IS NOT NULL) AND (greatest(t_4."_ivm_max", t_7."max") IS NOT DISTINCT FROM t_4."_ivm_max"))), t_4."_ivm_max", t_7."max") "max"
            , t_4."_ivm_count" "count_2"
            , t_4."_ivm_max" "max_2"
            , t_4."$stored_row" "stored_row"
            , COALESCE(((t_7."max_2" IS NOT NULL) AND (greatest(t_7."max_2", IF(((t_7."max" IS NULL) OR ((t_4."_ivm_max" IS NOT NULL) AND (greatest(t_4."_ivm_max", t_7."max") IS NOT DISTINCT FROM t_4."_ivm_max"))), t_4."_ivm_max", t_7."max")) IS NOT DISTINCT FROM t_7."max_2")), false) "lost"
            FROM
              ("test"."data"."$view$previous" t_4
            RIGHT JOIN (
               SELECT
                 t_6."customer"
               , sum(t_6."weight") "count"
               , max(t_6."amount") FILTER (WHERE (t_6."weight" > 0)) "max"
               , max(t_6."amount") FILTER (WHERE (t_6."weight" < 0)) "max_2"
               FROM
                 (
                  SELECT
                    t_5."customer"
                  , t_5."amount"
                  , sum(t_5."$weight") "weight"
                  FROM
                    "test"."data"."orders$changes" t_5
                  GROUP BY t_5."customer", t_5."amount"
               )  t_6
               WHERE (t_6."weight" <> 0)
               GROUP BY t_6."customer"
            )  t_7 ON ("$ivm_group_key"(t_4."customer") = "$ivm_group_key"(t_7."customer")))
         )  t_8
         WHERE ((t_8."lost" OR ("$ivm_identity"(ROW(t_8."count", t_8."max")) <> "$ivm_identity"(ROW(t_8."count_2", t_8."max_2")))) AND ((t_8."stored_row" IS NOT NULL) OR (t_8."count" <> 0)))
      )  t_9
   )  t_10 ON (("$ivm_group_key"(t_3."customer") = "$ivm_group_key"(t_10."customer")) AND t_10."lost" AND (t_10."count" > 0)))
   GROUP BY t_10."row"
)  t_11;
