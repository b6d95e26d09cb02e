-- The shapes of the two pipelines, over TPC-H's tables, so that the same changes reach them.

CREATE MATERIALIZED VIEW cleaning AS
SELECT o_orderkey, o_orderdate, o_totalprice, lower(trim(o_clerk)) AS clerk FROM tpch.orders WHERE o_totalprice > 0;

CREATE MATERIALIZED VIEW latest AS
SELECT o_custkey, o_orderkey, o_orderdate, o_totalprice
FROM (SELECT *, row_number() OVER (PARTITION BY o_custkey ORDER BY o_orderdate DESC, o_orderkey) AS recency FROM tpch.orders)
WHERE recency = 1;

CREATE MATERIALIZED VIEW versions AS
SELECT o_custkey, c_mktsegment, o_totalprice, o_orderdate AS valid_from,
    lead(o_orderdate) OVER (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey) AS valid_to
FROM tpch.orders
LEFT JOIN tpch.customer ON o_custkey = c_custkey;

CREATE MATERIALIZED VIEW sliding AS
SELECT o_clerk, o_orderkey, max(o_totalprice) OVER (PARTITION BY o_clerk ORDER BY o_orderkey ROWS BETWEEN 364 PRECEDING AND CURRENT ROW) AS highest
FROM tpch.orders;

CREATE MATERIALIZED VIEW spans AS
SELECT DISTINCT l_orderkey, min(l_shipdate) OVER (PARTITION BY l_orderkey) AS first_shipped, max(l_shipdate) OVER (PARTITION BY l_orderkey) AS last_shipped
FROM tpch.lineitem;

CREATE MATERIALIZED VIEW facts AS
SELECT to_hex(md5(to_utf8(CAST(o_custkey AS varchar)))) AS customer_key, l_orderkey, l_shipdate, l_extendedprice
FROM tpch.lineitem
JOIN tpch.orders ON l_orderkey = o_orderkey AND l_shipdate BETWEEN o_orderdate AND o_orderdate + INTERVAL '30' DAY;

CREATE MATERIALIZED VIEW balances AS
SELECT o_custkey, year(o_orderdate) AS order_year, count(*) AS orders, sum(o_totalprice) AS balance FROM tpch.orders GROUP BY 1, 2;
