-- A window and a global aggregate, which need all rows of a group in one place, over a view with state.
CREATE TABLE laps AS SELECT id, id % 12 AS driver, id % 3 AS team, id * 37 % 101 AS seconds FROM UNNEST(sequence(1, 300)) AS t (id);
CREATE MATERIALIZED VIEW best AS SELECT team, driver, min(seconds) AS seconds FROM laps GROUP BY team, driver;
CREATE MATERIALIZED VIEW v AS
    SELECT driver, rank() OVER (PARTITION BY team ORDER BY seconds) AS place, seconds - (SELECT min(seconds) FROM best) AS behind FROM best;
-- check best
-- check v
DELETE FROM laps WHERE seconds < 6 OR driver = 4;
-- check best incremental
-- check v incremental
