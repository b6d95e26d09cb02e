-- Layer 1: cleaning, and the latest row for each key

CREATE MATERIALIZED VIEW clean_brokers AS
SELECT broker_id, trim(name) AS name, branch_id FROM raw.brokers;

CREATE MATERIALIZED VIEW clean_securities AS
SELECT symbol_id, changed_on, upper(name) AS name, sector_id, rating FROM raw.security_changes;

CREATE MATERIALIZED VIEW clean_prices AS
SELECT symbol_id, price_date, close, volume FROM raw.daily_prices WHERE close > 0;

CREATE MATERIALIZED VIEW clean_customers AS
SELECT customer_id, changed_on, trim(name) AS name, lower(email) AS email, tier, region_id,
    p01, p02, p03, p04, p05, p06, p07, p08, p09, p10, p11, p12, p13, p14, p15, p16, p17, p18, p19, p20
FROM raw.customer_changes;

CREATE MATERIALIZED VIEW clean_accounts AS
SELECT account_id, changed_on, customer_reference, broker_id, status = 'open' AS is_open FROM raw.account_changes;

CREATE MATERIALIZED VIEW clean_cash AS
SELECT transaction_id, account_id, booked_on, amount, lower(trim(kind)) AS kind FROM raw.cash_transactions WHERE amount <> 0;

CREATE MATERIALIZED VIEW latest_trades AS
SELECT trade_id, status, trade_date, account_id, symbol_id, IF(side = 'sell', -quantity, quantity) AS quantity, price
FROM (SELECT *, row_number() OVER (PARTITION BY trade_id ORDER BY step DESC) AS recency FROM raw.trade_events)
WHERE recency = 1;

CREATE MATERIALIZED VIEW latest_accounts AS
SELECT account_id, customer_reference, broker_id, status
FROM (SELECT *, row_number() OVER (PARTITION BY account_id ORDER BY changed_on DESC) AS recency FROM raw.account_changes)
WHERE recency = 1;

-- Layer 2: slowly changing dimensions, and facts joined to the version that was valid

CREATE MATERIALIZED VIEW dim_securities AS
SELECT symbol_id, name, sector_id, rating, changed_on AS valid_from,
    coalesce(lead(changed_on) OVER (PARTITION BY symbol_id ORDER BY changed_on), DATE '9999-12-31') AS valid_to
FROM clean_securities;

CREATE MATERIALIZED VIEW dim_customers AS
SELECT customer_id, name, email, tier, region_id, changed_on AS valid_from,
    coalesce(lead(changed_on) OVER (PARTITION BY customer_id ORDER BY changed_on), DATE '9999-12-31') AS valid_to
FROM clean_customers;

CREATE MATERIALIZED VIEW dim_accounts AS
SELECT account_id, customer_reference, broker_id, is_open, changed_on AS valid_from,
    coalesce(lead(changed_on) OVER (PARTITION BY account_id ORDER BY changed_on), DATE '9999-12-31') AS valid_to
FROM clean_accounts;

-- Twenty windows that skip NULLs
CREATE MATERIALIZED VIEW customer_preferences AS
SELECT customer_id, changed_on,
    last_value(p01) IGNORE NULLS OVER history AS p01, last_value(p02) IGNORE NULLS OVER history AS p02,
    last_value(p03) IGNORE NULLS OVER history AS p03, last_value(p04) IGNORE NULLS OVER history AS p04,
    last_value(p05) IGNORE NULLS OVER history AS p05, last_value(p06) IGNORE NULLS OVER history AS p06,
    last_value(p07) IGNORE NULLS OVER history AS p07, last_value(p08) IGNORE NULLS OVER history AS p08,
    last_value(p09) IGNORE NULLS OVER history AS p09, last_value(p10) IGNORE NULLS OVER history AS p10,
    last_value(p11) IGNORE NULLS OVER history AS p11, last_value(p12) IGNORE NULLS OVER history AS p12,
    last_value(p13) IGNORE NULLS OVER history AS p13, last_value(p14) IGNORE NULLS OVER history AS p14,
    last_value(p15) IGNORE NULLS OVER history AS p15, last_value(p16) IGNORE NULLS OVER history AS p16,
    last_value(p17) IGNORE NULLS OVER history AS p17, last_value(p18) IGNORE NULLS OVER history AS p18,
    last_value(p19) IGNORE NULLS OVER history AS p19, last_value(p20) IGNORE NULLS OVER history AS p20
FROM clean_customers
WINDOW history AS (PARTITION BY customer_id ORDER BY changed_on);

-- A join on a cast key
CREATE MATERIALIZED VIEW account_owners AS
SELECT a.account_id, a.broker_id, c.customer_id, c.tier, c.region_id
FROM latest_accounts a
JOIN dim_customers c ON CAST(a.customer_reference AS bigint) = c.customer_id
WHERE c.valid_to = DATE '9999-12-31';

-- A window partitioned by a column from an outer join
CREATE MATERIALIZED VIEW broker_books AS
SELECT a.account_id, b.broker_id, b.name, row_number() OVER (PARTITION BY b.broker_id ORDER BY a.account_id) AS seniority
FROM latest_accounts a
LEFT JOIN clean_brokers b ON a.broker_id = b.broker_id;

-- A sliding frame of a year, used in a self-join to find the day of each high
CREATE MATERIALIZED VIEW price_highs AS
WITH ranges AS (
    SELECT symbol_id, price_date, close, min(close) OVER last_year AS year_low, max(close) OVER last_year AS year_high
    FROM clean_prices
    WINDOW last_year AS (PARTITION BY symbol_id ORDER BY price_date ROWS BETWEEN 364 PRECEDING AND CURRENT ROW))
SELECT today.symbol_id, today.price_date, today.close, today.year_low, today.year_high, max(peak.price_date) AS high_date
FROM ranges today
JOIN ranges peak ON today.symbol_id = peak.symbol_id AND today.year_high = peak.close
    AND peak.price_date BETWEEN today.price_date - INTERVAL '364' DAY AND today.price_date
GROUP BY 1, 2, 3, 4, 5;

CREATE MATERIALIZED VIEW fact_trades AS
SELECT t.trade_id, t.trade_date, t.account_id, a.broker_id, c.customer_id, c.tier, c.region_id, t.symbol_id, s.sector_id,
    t.quantity, CAST(abs(t.quantity) * t.price AS decimal(18, 2)) AS turnover
FROM latest_trades t
JOIN dim_accounts a ON t.account_id = a.account_id AND t.trade_date >= a.valid_from AND t.trade_date < a.valid_to
JOIN dim_customers c ON CAST(a.customer_reference AS bigint) = c.customer_id AND t.trade_date >= c.valid_from AND t.trade_date < c.valid_to
JOIN dim_securities s ON t.symbol_id = s.symbol_id AND t.trade_date >= s.valid_from AND t.trade_date < s.valid_to
WHERE t.status = 'completed';

CREATE MATERIALIZED VIEW fact_cash AS
SELECT t.transaction_id, t.booked_on, t.account_id, a.broker_id, t.kind, t.amount
FROM clean_cash t
JOIN dim_accounts a ON t.account_id = a.account_id AND t.booked_on >= a.valid_from AND t.booked_on < a.valid_to;

CREATE MATERIALIZED VIEW fact_market AS
SELECT p.symbol_id, p.price_date, s.sector_id, s.rating, p.close, p.year_low, p.year_high, p.high_date
FROM price_highs p
JOIN dim_securities s ON p.symbol_id = s.symbol_id AND p.price_date >= s.valid_from AND p.price_date < s.valid_to;

-- Layer 3: rollups, and diamonds that join two paths from one table

CREATE MATERIALIZED VIEW daily_sector_turnover AS
SELECT trade_date, sector_id, count(*) AS trades, sum(turnover) AS turnover FROM fact_trades GROUP BY 1, 2;

CREATE MATERIALIZED VIEW monthly_region_turnover AS
SELECT date_trunc('month', trade_date) AS month, region_id, tier, count(*) AS trades, sum(turnover) AS turnover
FROM fact_trades
GROUP BY 1, 2, 3;

CREATE MATERIALIZED VIEW broker_turnover AS
SELECT broker_id, count(*) AS trades, sum(turnover) AS turnover, avg(turnover) AS average_trade FROM fact_trades GROUP BY 1;

CREATE MATERIALIZED VIEW account_turnover AS
SELECT account_id, count(*) AS trades, sum(turnover) AS turnover FROM fact_trades GROUP BY 1;

CREATE MATERIALIZED VIEW account_balances AS
SELECT account_id, sum(amount) AS balance, sum(amount) FILTER (WHERE kind = 'fee') AS fees FROM fact_cash GROUP BY 1;

CREATE MATERIALIZED VIEW daily_sector_highs AS
SELECT price_date, sector_id, count(*) AS symbols, count(*) FILTER (WHERE high_date = price_date) AS new_highs, avg(close) AS average_close
FROM fact_market
GROUP BY 1, 2;

CREATE MATERIALIZED VIEW sector_activity AS
SELECT h.price_date, h.sector_id, h.new_highs, t.trades, t.turnover
FROM daily_sector_highs h
LEFT JOIN daily_sector_turnover t ON h.price_date = t.trade_date AND h.sector_id = t.sector_id;

CREATE MATERIALIZED VIEW region_value AS
SELECT o.region_id, o.tier, count(*) AS accounts, sum(t.turnover) AS turnover, sum(b.balance) AS balance
FROM account_owners o
JOIN account_turnover t ON o.account_id = t.account_id
JOIN account_balances b ON o.account_id = b.account_id
GROUP BY 1, 2;

CREATE MATERIALIZED VIEW top_brokers AS
SELECT branch_id, name, turnover
FROM (
    SELECT b.branch_id, b.name, t.turnover, row_number() OVER (PARTITION BY b.branch_id ORDER BY t.turnover DESC, b.broker_id) AS place
    FROM broker_turnover t
    JOIN clean_brokers b ON t.broker_id = b.broker_id)
WHERE place <= 3;
