CREATE MATERIALIZED VIEW one_stage AS
SELECT kind, count(*) AS events, sum(amount) AS amount FROM ${events} GROUP BY kind;

CREATE MATERIALIZED VIEW projection AS
SELECT id, amount * 2 AS doubled FROM ${events} WHERE kind <> 0;

CREATE MATERIALIZED VIEW two_stages AS
SELECT kind, count(*) AS events, sum(amount) AS amount FROM ${events} GROUP BY kind HAVING sum(amount) > 0;

-- Sums of squares, so that no level can be merged with the next, and each changes with every row
CREATE MATERIALIZED VIEW four_stages AS
WITH kinds AS (SELECT kind, count(*) AS n FROM ${events} GROUP BY 1),
tens AS (SELECT kind / 10 AS ten, sum(n * n) % 10007 AS n FROM kinds GROUP BY 1),
hundreds AS (SELECT ten / 10 AS hundred, sum(n * n) % 10007 AS n FROM tens GROUP BY 1)
SELECT hundred / 5 AS half, sum(n * n) AS n FROM hundreds GROUP BY 1;
