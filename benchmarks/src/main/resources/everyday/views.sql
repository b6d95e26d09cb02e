CREATE MATERIALIZED VIEW daily_users AS
SELECT date(at) AS day, app, count(DISTINCT user_id) AS users, count(*) AS events FROM everyday.events GROUP BY 1, 2;

CREATE MATERIALIZED VIEW daily_reach AS
SELECT date(at) AS day, app, approx_distinct(user_id) AS users FROM everyday.events GROUP BY 1, 2;

CREATE MATERIALIZED VIEW latency AS
SELECT app, approx_distinct(user_id) AS users, approx_percentile(millis, 0.95) AS approximate_p95 FROM everyday.events GROUP BY 1;

CREATE MATERIALIZED VIEW user_totals AS
SELECT user_id, count(*) AS events, sum(amount) AS amount, min(at) AS first_at, max(at) AS last_at FROM everyday.events GROUP BY 1;

CREATE MATERIALIZED VIEW latest_events AS
SELECT user_id, event_id, at, kind, page
FROM (SELECT *, row_number() OVER (PARTITION BY user_id ORDER BY at DESC) AS recency FROM everyday.events)
WHERE recency = 1;

CREATE MATERIALIZED VIEW running_spend AS
SELECT user_id, event_id, at, sum(amount) OVER (PARTITION BY user_id ORDER BY at) AS spent FROM everyday.events WHERE kind = 'buy';

CREATE MATERIALIZED VIEW sessions AS
WITH gaps AS (
    SELECT user_id, at, IF(at <= lag(at) OVER (PARTITION BY user_id ORDER BY at) + INTERVAL '30' MINUTE, 0, 1) AS starts
    FROM everyday.events WHERE app = 'app 0'),
numbered AS (
    SELECT user_id, at, sum(starts) OVER (PARTITION BY user_id ORDER BY at) AS session_number FROM gaps)
SELECT user_id, session_number, min(at) AS started_at, max(at) AS ended_at, count(*) AS events FROM numbered GROUP BY 1, 2;

CREATE MATERIALIZED VIEW orders AS
SELECT event_id, at, kind, amount, e.user_id, country, tier
FROM everyday.events e LEFT JOIN everyday.users u ON e.user_id = u.user_id
WHERE kind IN ('cart', 'buy');

CREATE MATERIALIZED VIEW revenue AS
SELECT date(at) AS day, country, sum(amount) AS revenue, count(*) AS events
FROM everyday.events e JOIN everyday.users u ON e.user_id = u.user_id
GROUP BY 1, 2;

CREATE MATERIALIZED VIEW never_bought AS
SELECT user_id, country, tier FROM everyday.users u
WHERE NOT EXISTS (SELECT 1 FROM everyday.events e WHERE e.user_id = u.user_id AND kind = 'buy');

CREATE MATERIALIZED VIEW cohorts AS
SELECT date_trunc('week', first_at) AS cohort, date_trunc('week', at) AS week, count(*) AS events
FROM everyday.events e JOIN (SELECT user_id, min(at) AS first_at FROM everyday.events GROUP BY 1) f ON e.user_id = f.user_id
GROUP BY 1, 2;

CREATE MATERIALIZED VIEW top_pages AS
SELECT app, page, views, place
FROM (SELECT app, page, count(*) AS views, rank() OVER (PARTITION BY app ORDER BY count(*) DESC) AS place FROM everyday.events GROUP BY 1, 2)
WHERE place <= 10;
