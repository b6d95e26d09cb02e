-- Rows of one key meet on one worker, also where the key is NULL and both sides of a join change.
CREATE TABLE shops AS SELECT nullif(id, 7) AS id, 'town ' || CAST(id % 4 AS varchar) AS town FROM UNNEST(sequence(0, 19)) AS t (id);
CREATE TABLE sales AS SELECT id, nullif(id % 23, 5) AS shop, id % 9 AS amount FROM UNNEST(sequence(1, 600)) AS t (id);
CREATE MATERIALIZED VIEW v AS
    SELECT town, count(*) AS sales, max(amount) AS most, count(DISTINCT amount) AS amounts
    FROM sales LEFT JOIN shops ON shop = shops.id
    GROUP BY town;
-- check v
UPDATE shops SET id = nullif(id + 1, 3) WHERE id % 2 = 0;
DELETE FROM sales WHERE amount = 8 OR id % 50 = 0;
-- check v incremental
