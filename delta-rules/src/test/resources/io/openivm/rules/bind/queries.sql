-- One query a line, over the tables of TestBinder

-- Names
SELECT 1, 'a' AS "Name"
SELECT *, t.*, K, data.t.v FROM data.t
SELECT r.a, n.r.b, n.r.*, n.r.* AS (x, y), ROW(k, 1).* FROM n
SELECT n.* AS (a, b, c, d, e) FROM n
SELECT transform(xs, K -> k + 1), transform(xs, x -> x + k + cardinality(filter(xs, k -> k > x))), transform(rs, r -> r.a) FROM n
SELECT CAST(ROW(k) AS row("a#1" integer)), CAST(k AS varchar), try(1 / (k - 1)), extract(YEAR FROM current_date), now() FROM t
SELECT json_object('k': k), json_value('{"a": 1}', 'lax $.a'), format('%s', k), trim(s), CASE k WHEN > 1 THEN 1 END FROM t
SELECT s.length(), (s || 'x').length() FROM t
TABLE t
SELECT * FROM v
WITH t AS (SELECT k + 1 AS k FROM t), w (a) AS (SELECT * FROM t) SELECT * FROM w, w other, (WITH w AS (SELECT 7) TABLE w), data.t
SELECT r_name FROM tpch.tiny.region

-- VALUES and set operations
VALUES 1, 2.5, NULL
VALUES (1, 'a'), (BIGINT '2', 'long'), (NULL, NULL)
SELECT a FROM (VALUES CAST(ROW(1, 2) AS row(a integer, b integer)), CAST(ROW(3, NULL) AS row(a bigint, c integer)))
VALUES ROW(ROW(1, 2)), ROW(NULL)
SELECT NULL, ARRAY[] UNION ALL SELECT NULL, ARRAY[]
SELECT k, s FROM t UNION SELECT w, 'x' FROM u UNION ALL SELECT 1, NULL
SELECT k, k FROM t INTERSECT SELECT k, k FROM u
SELECT k FROM t INTERSECT ALL SELECT k FROM u
SELECT k FROM t EXCEPT SELECT k FROM u
SELECT k FROM t EXCEPT ALL SELECT k FROM u
SELECT v, k, s FROM t UNION ALL CORRESPONDING SELECT k, w, 1 AS v FROM u
SELECT CAST('a' AS char(3)) UNION SELECT s FROM t

-- Joins
SELECT * FROM t JOIN u USING (k)
SELECT * FROM t RIGHT JOIN u USING (k)
SELECT * FROM t FULL JOIN u USING (k) LEFT JOIN n USING (k)
SELECT j.* FROM (t RIGHT JOIN u ON t.v < u.w) j (a, b, c, d, e)
SELECT * FROM t JOIN u ON NULL
SELECT * FROM t LEFT JOIN u ON t.k = u.k AND u.w IN (SELECT v FROM t) AND t.v > (SELECT min(v) FROM t)
SELECT * FROM t FULL JOIN u ON t.k = u.k AND t.k IN (SELECT k FROM n)
SELECT * FROM t JOIN u ON EXISTS (SELECT 1 FROM n WHERE n.k = t.k + u.k)
SELECT k, e.* FROM n CROSS JOIN UNNEST(xs, rs, m) WITH ORDINALITY e
SELECT k, a, b FROM n LEFT JOIN UNNEST(rs) ON TRUE
SELECT * FROM UNNEST(ARRAY[1, 2], ARRAY[]) x (a, b)
SELECT * FROM t, LATERAL (SELECT t.k, t.v + 1), LATERAL (VALUES 1, 2)
SELECT * FROM t, LATERAL (SELECT w FROM u WHERE u.k = t.k ORDER BY w DESC LIMIT 1)
SELECT * FROM t LEFT JOIN LATERAL (SELECT w, 1 FROM u WHERE u.k = t.k) ON TRUE
SELECT * FROM t LEFT JOIN LATERAL (SELECT count(*), sum(w) FROM u WHERE u.k = t.k) ON TRUE
SELECT t.k, t.v, u.w FROM t LEFT JOIN NEAREST (FROM u WHERE u.k = t.k MATCH u.w <= t.v) ON TRUE
SELECT t.v, u.w FROM t CROSS JOIN NEAREST (FROM u MATCH t.v < u.w)

-- Aggregation
SELECT k + 1, sum(v) + (k + 1), count(DISTINCT v), avg(v * 2) FROM t GROUP BY 1 HAVING min(s) > ''
SELECT CAST(t.k AS VARCHAR), r.A, 1, xs[1] FROM n t WHERE cardinality(xs) > 0 GROUP BY CAST(k AS varchar), r.a, 3, xs
SELECT k % 2, s, count(*) FROM t GROUP BY AUTO
SELECT k, count(*) OVER () FROM t GROUP BY AUTO
SELECT 1 FROM t WHERE false HAVING true
SELECT 1 FROM t ORDER BY count(*)
SELECT k, array_agg(DISTINCT v + 1 ORDER BY v + 1), listagg(s, ',') WITHIN GROUP (ORDER BY s), sum(v * 2) FILTER (WHERE v > 10), max(v, 2) FROM t GROUP BY k
SELECT reduce_agg(v, 0, (a, b) -> a + b, (a, b) -> a + b) FROM t
SELECT DISTINCT k, k, v > 10 FROM t
SELECT k, s, sum(k), count(*), grouping(k, s), grouping(s) FROM t GROUP BY CUBE (k, s)
SELECT k, k + 1, count(*) FILTER (WHERE v > 10) FROM t GROUP BY k + 1, ROLLUP (k, (s, v))
SELECT k, count(*), count(1), array_agg(v) FROM t WHERE false GROUP BY GROUPING SETS ((), (), (k))
SELECT k FROM t GROUP BY DISTINCT ROLLUP (k), ROLLUP (k)
SELECT k, grouping(k), (SELECT count(*) FROM u WHERE u.k = t.k) FROM t GROUP BY ROLLUP (k)
SELECT (SELECT max(w) FROM u WHERE u.k = t.k), sum((SELECT count(*) FROM u WHERE u.k = t.k)) FROM t GROUP BY 1
SELECT k FROM t GROUP BY k HAVING sum(v) IN (SELECT w FROM u) OR k IN (SELECT k FROM u)
SELECT * FROM t PIVOT (sum(v) + 1 AS total, count(*) AS n FOR s IN ('a' AS a, 'b', NULL AS none) GROUP BY k)

-- Windows and limits
SELECT k, sum(v) OVER (PARTITION BY k, s), rank() OVER (PARTITION BY s, k, k ORDER BY v + 1), count(*) OVER () + 1 FROM t
SELECT sum(v) OVER (b RANGE BETWEEN coalesce(k, 0) PRECEDING AND 10 FOLLOWING), max(v) OVER a FROM t WINDOW a AS (PARTITION BY k % 2), b AS (a ORDER BY v)
SELECT k, sum(sum(v)) OVER (ORDER BY k), lag(k, 1, -1) IGNORE NULLS OVER (ORDER BY k) FROM t GROUP BY k
SELECT k, rank() OVER (PARTITION BY grouping(k) ORDER BY sum(v)) FROM t GROUP BY ROLLUP (k)
SELECT -v AS v FROM t ORDER BY v LIMIT 2
SELECT v AS k, k AS v FROM t ORDER BY v, k LIMIT 3
SELECT -v AS v FROM t ORDER BY -v LIMIT 2
SELECT v FROM t ORDER BY t.k DESC NULLS FIRST, 1 OFFSET 1 LIMIT 3
SELECT k FROM t GROUP BY k ORDER BY sum(v) DESC, k LIMIT 2
SELECT DISTINCT k + 1 FROM t ORDER BY k + 1 DESC LIMIT 2
SELECT v AS x FROM t ORDER BY rank() OVER (ORDER BY x DESC), (SELECT count(*) FROM u WHERE w = x) LIMIT 2
SELECT k FROM t ORDER BY k OFFSET 1 FETCH FIRST 2 ROWS WITH TIES
SELECT k FROM t ORDER BY k OFFSET 3
SELECT k FROM t UNION ALL SELECT k FROM u ORDER BY -k, 1 FETCH FIRST ROW ONLY
SELECT * FROM (SELECT k FROM t LIMIT 0) UNION ALL (SELECT k FROM t LIMIT ALL)
SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY t.k ORDER BY v MEASURES count(*) AS c, last(up.v) AS top PATTERN (a up*) DEFINE up AS v > prev(v)) m
SELECT * FROM t MATCH_RECOGNIZE (PARTITION BY k ORDER BY v MEASURES classifier() AS c ALL ROWS PER MATCH PATTERN (a b*) DEFINE b AS b.v > a.v)
SELECT k, v, top OVER w, 1 + sum(v + 1) OVER w, rank() OVER (ORDER BY v) FROM (SELECT DISTINCT * FROM t) WINDOW w AS (PARTITION BY k + 1 ORDER BY v MEASURES last(up.v) AS top ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING PATTERN (a up*) DEFINE up AS V > prev(v))
SELECT k, first_value(count(*)) OVER (ORDER BY k ROWS BETWEEN CURRENT ROW AND 2 FOLLOWING SEEK PATTERN (a) DEFINE a AS true) FROM t GROUP BY k

-- Subqueries
SELECT k, k IN (SELECT k FROM u), k NOT IN (SELECT k FROM u WHERE k > 0), k IN (SELECT k FROM u WHERE false), NULL IN (SELECT k FROM u) FROM t
SELECT * FROM t WHERE k NOT IN (SELECT k FROM u WHERE k > 1) OR NOT v IN (SELECT w FROM u)
SELECT * FROM t WHERE v NOT IN (SELECT w FROM u WHERE u.k = t.k)
SELECT v IN (SELECT w FROM u WHERE u.k > t.k) FROM t
SELECT * FROM t WHERE (k, v) IN (SELECT k, w FROM u) OR ROW(k) IN (SELECT 4)
SELECT (k, v) IN (SELECT k, w FROM u), (k, v) IN (SELECT k, w FROM u WHERE u.k <= t.k), ARRAY[k] IN (SELECT ARRAY[k] FROM u) FROM t
SELECT * FROM t WHERE (k, v) NOT IN (SELECT k, w FROM u)
SELECT * FROM t WHERE (k, v) IN (SELECT k, w FROM u)
SELECT w, (w - 10) / 0 IN (SELECT (w - 15) / 0 FROM u WHERE w > 0) FROM u
SELECT k, k > ALL (SELECT k FROM u), k <= ANY (SELECT k FROM u), k = ALL (SELECT 1), k <> ANY (SELECT k FROM u), k < ALL (SELECT 1 WHERE false), k <> ALL (VALUES 1) FROM t
SELECT CASE k WHEN IN (SELECT k FROM u) THEN 'in' WHEN 4 THEN 'four' END FROM t
SELECT UNIQUE (SELECT k FROM u), (k, v) MATCH (SELECT k, w FROM u), (k, v) MATCH UNIQUE FULL (SELECT k, w FROM u), (k, v) MATCH PARTIAL (SELECT k, w FROM u) FROM t
SELECT EXISTS (SELECT 1 FROM u WHERE u.k = t.k AND w <> v), NOT EXISTS (SELECT * FROM u WHERE w > 100) FROM t
SELECT (SELECT max(w) FROM u), (SELECT w FROM u WHERE false), (SELECT K, w AS "Big", w + 1 FROM u ORDER BY w LIMIT 1), (SELECT t.k + 1) FROM t
SELECT (SELECT r.a + 1 FROM n WHERE n.k = t.k), (SELECT 1 FROM n WHERE n.k = t.k) FROM t
SELECT (SELECT count(*) + 1 FROM u WHERE u.k = t.k), (SELECT sum(w) FROM u WHERE u.k < t.k), (SELECT count(*) FROM u WHERE t.k = 1) FROM t
SELECT (SELECT count(*) FROM u WHERE (u.k = t.k AND w > 10) OR (u.k = t.k AND w < 0)) FROM t
SELECT (SELECT bitwise_or_agg(u.k) FROM u WHERE u.k = t.k) FROM t
SELECT (SELECT sum(w) FROM u WHERE u.k = t.k GROUP BY u.k), (SELECT w FROM u WHERE u.k = t.k ORDER BY w LIMIT 1) FROM t
SELECT * FROM t WHERE EXISTS (SELECT 1 FROM u WHERE u.k = t.k AND w > (SELECT min(w) FROM u other WHERE other.k = u.k))
SELECT k, (SELECT sum(x) FROM UNNEST(xs) e (x)) FROM n

-- Recursion
WITH RECURSIVE r (i) AS (SELECT k FROM t UNION ALL SELECT i + 1 FROM r WHERE i < 11) SELECT * FROM r
WITH RECURSIVE a (i) AS (SELECT 1 UNION SELECT 2), r (i) AS (SELECT i FROM a UNION SELECT t.k FROM r JOIN t ON t.k = i + 1) SELECT * FROM r
