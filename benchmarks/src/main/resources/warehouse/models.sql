-- Raw. ${trades.batches} is the history of trades UNION ALL the table of each later batch, with a column batch_id.

CREATE MATERIALIZED VIEW raw_prices AS
SELECT price_date, symbol, close, high, low, volume, batch_id FROM ${prices.batches};

CREATE MATERIALIZED VIEW raw_trades AS
SELECT trade_id, placed_at, account_id, symbol, type_code, is_cash, quantity, price, fee, commission, executed_by, batch_id FROM ${trades.batches};

CREATE MATERIALIZED VIEW raw_trade_statuses AS
SELECT trade_id, changed_at, status_code, batch_id FROM ${trade_statuses.batches};

CREATE MATERIALIZED VIEW raw_holdings AS
SELECT trade_id, opening_trade_id, quantity_before, quantity_after, batch_id FROM ${holdings.batches};

CREATE MATERIALIZED VIEW raw_cash AS
SELECT payment_id, account_id, paid_at, amount, trim(description) AS description, batch_id FROM ${cash.batches};

CREATE MATERIALIZED VIEW raw_watches AS
SELECT customer_id, symbol, acted_at, action, batch_id FROM ${watches.batches};

CREATE MATERIALIZED VIEW raw_customers AS
SELECT * FROM ${customers.batches};

CREATE MATERIALIZED VIEW raw_accounts AS
SELECT * FROM ${accounts.batches};

CREATE MATERIALIZED VIEW raw_companies AS
SELECT CAST(date_parse(substr(line, 1, 15), '%Y%m%d-%H%i%s') AS timestamp(6)) AS filed_at,
    substr(line, 19, 10) AS company_id, trim(substr(line, 29, 40)) AS name, substr(line, 69, 4) AS status_code, substr(line, 73, 2) AS industry_code,
    trim(substr(line, 75, 4)) AS rating, nullif(trim(substr(line, 79, 30)), '') AS chief
FROM ${filings.batches}
WHERE substr(line, 16, 3) = 'CMP';

CREATE MATERIALIZED VIEW raw_securities AS
SELECT CAST(date_parse(substr(line, 1, 15), '%Y%m%d-%H%i%s') AS timestamp(6)) AS filed_at,
    trim(substr(line, 19, 15)) AS symbol, trim(substr(line, 34, 6)) AS issue, substr(line, 40, 4) AS status_code, trim(substr(line, 44, 6)) AS exchange,
    CAST(substr(line, 50, 13) AS bigint) AS shares, CAST(trim(substr(line, 63, 8)) AS decimal(8, 2)) AS dividend, substr(line, 71, 10) AS company_id
FROM ${filings.batches}
WHERE substr(line, 16, 3) = 'SEC';

CREATE MATERIALIZED VIEW raw_financials AS
SELECT CAST(date_parse(substr(line, 1, 15), '%Y%m%d-%H%i%s') AS timestamp(6)) AS filed_at,
    substr(line, 19, 10) AS company_id, CAST(substr(line, 29, 4) AS integer) AS fiscal_year, CAST(substr(line, 33, 1) AS integer) AS fiscal_quarter,
    CAST(trim(substr(line, 34, 17)) AS decimal(17, 2)) AS revenue, CAST(trim(substr(line, 51, 17)) AS decimal(17, 2)) AS earnings,
    CAST(trim(substr(line, 68, 8)) AS decimal(8, 2)) AS earnings_per_share
FROM ${filings.batches}
WHERE substr(line, 16, 3) = 'FIN';

CREATE MATERIALIZED VIEW raw_employees AS
SELECT * FROM landing.employees;

CREATE MATERIALIZED VIEW raw_prospects AS
SELECT * FROM landing.prospects;

CREATE MATERIALIZED VIEW raw_industries AS
SELECT * FROM landing.industries;

CREATE MATERIALIZED VIEW raw_tax_rates AS
SELECT * FROM landing.tax_rates;

CREATE MATERIALIZED VIEW raw_trade_types AS
SELECT * FROM landing.trade_types;

CREATE MATERIALIZED VIEW raw_calendar AS
SELECT * FROM landing.calendar;

-- Cleaned

CREATE MATERIALIZED VIEW clean_employees AS
SELECT employee_id, manager_id, trim(first_name) AS first_name, trim(last_name) AS last_name, job, branch, phone FROM raw_employees;

CREATE MATERIALIZED VIEW clean_prospects AS
SELECT last_name, first_name, income, credit_rating, net_worth,
    CASE WHEN net_worth > 1000000 OR income > 200000 THEN 'High value' WHEN age > 55 THEN 'Retiring' WHEN credit_rating < 500 THEN 'Risky' END AS segment
FROM (SELECT *, row_number() OVER (PARTITION BY last_name, first_name ORDER BY prospect_id DESC) AS recency FROM raw_prospects)
WHERE recency = 1;

CREATE MATERIALIZED VIEW clean_customers AS
SELECT c.customer_id, IF(c.action = 'INACT', 'Inactive', 'Active') AS status, c.tax_id, c.last_name, c.first_name, c.initial, upper(c.gender) AS gender,
    c.tier, c.born_on, c.street, c.flat, c.postal_code, c.city, c.region, c.country, lower(c.email) AS email, c.other_email,
    c.home_phone, c.work_phone, c.mobile_phone, l.rate AS local_tax_rate, n.rate AS national_tax_rate,
    c.changed_at AS valid_from,
    coalesce(lag(c.changed_at) OVER (PARTITION BY c.customer_id ORDER BY c.changed_at DESC) - INTERVAL '0.001' SECOND, TIMESTAMP '9999-12-31 23:59:59.999') AS valid_to,
    row_number() OVER (PARTITION BY c.customer_id ORDER BY c.changed_at DESC) = 1 AS is_current
FROM raw_customers c
LEFT JOIN raw_tax_rates l ON c.local_tax_code = l.tax_code
LEFT JOIN raw_tax_rates n ON c.national_tax_code = n.tax_code;

CREATE MATERIALIZED VIEW clean_accounts AS
SELECT a.account_id, a.customer_id, a.broker_id, e.last_name AS broker_name, a.description, a.tax_status, IF(a.action = 'CLOSE', 'Closed', 'Open') AS status,
    a.changed_at AS valid_from,
    coalesce(lag(a.changed_at) OVER (PARTITION BY a.account_id ORDER BY a.changed_at DESC) - INTERVAL '0.001' SECOND, TIMESTAMP '9999-12-31 23:59:59.999') AS valid_to,
    row_number() OVER (PARTITION BY a.account_id ORDER BY a.changed_at DESC) = 1 AS is_current
FROM raw_accounts a
LEFT JOIN clean_employees e ON a.broker_id = e.employee_id;

CREATE MATERIALIZED VIEW clean_companies AS
SELECT c.company_id, c.name, IF(c.status_code = 'ACTV', 'Active', 'Inactive') AS status, i.name AS industry, i.sector, c.rating, c.chief,
    c.filed_at AS valid_from,
    coalesce(lag(c.filed_at) OVER (PARTITION BY c.company_id ORDER BY c.filed_at DESC) - INTERVAL '0.001' SECOND, TIMESTAMP '9999-12-31 23:59:59.999') AS valid_to,
    row_number() OVER (PARTITION BY c.company_id ORDER BY c.filed_at DESC) = 1 AS is_current
FROM raw_companies c
JOIN raw_industries i ON c.industry_code = i.industry_code;

CREATE MATERIALIZED VIEW clean_securities AS
SELECT s.symbol, s.issue, IF(s.status_code = 'ACTV', 'Active', 'Inactive') AS status, s.exchange, s.shares, s.dividend, s.company_id, c.name AS company_name,
    s.filed_at AS valid_from,
    coalesce(lead(s.filed_at) OVER (PARTITION BY s.symbol ORDER BY s.filed_at) - INTERVAL '0.001' SECOND, TIMESTAMP '9999-12-31 23:59:59.999') AS valid_to,
    lead(s.filed_at) OVER (PARTITION BY s.symbol ORDER BY s.filed_at) IS NULL AS is_current
FROM raw_securities s
LEFT JOIN clean_companies c ON s.company_id = c.company_id AND s.filed_at BETWEEN c.valid_from AND c.valid_to;

CREATE MATERIALIZED VIEW clean_financials AS
SELECT f.company_id, c.name AS company_name, f.fiscal_year, f.fiscal_quarter, f.revenue, f.earnings, f.earnings_per_share,
    sum(f.earnings_per_share) OVER (PARTITION BY f.company_id ORDER BY f.filed_at ROWS BETWEEN 3 PRECEDING AND CURRENT ROW) AS trailing_earnings_per_share,
    f.filed_at AS valid_from,
    coalesce(lead(f.filed_at) OVER (PARTITION BY f.company_id ORDER BY f.filed_at) - INTERVAL '0.001' SECOND, TIMESTAMP '9999-12-31 23:59:59.999') AS valid_to,
    lead(f.filed_at) OVER (PARTITION BY f.company_id ORDER BY f.filed_at) IS NULL AS is_current
FROM raw_financials f
LEFT JOIN clean_companies c ON f.company_id = c.company_id AND f.filed_at BETWEEN c.valid_from AND c.valid_to;

CREATE MATERIALIZED VIEW clean_trade_history AS
SELECT t.trade_id, t.account_id, t.symbol, y.name AS trade_type, IF(t.is_cash, 'Cash', 'Margin') AS settlement, t.quantity, t.price, t.fee, t.commission, t.executed_by,
    CASE s.status_code WHEN 'PNDG' THEN 'Pending' WHEN 'SBMT' THEN 'Submitted' WHEN 'CNCL' THEN 'Cancelled' ELSE 'Completed' END AS status,
    s.changed_at AS valid_from,
    coalesce(lag(s.changed_at) OVER (PARTITION BY t.trade_id ORDER BY s.changed_at DESC) - INTERVAL '0.001' SECOND, TIMESTAMP '9999-12-31 23:59:59.999') AS valid_to,
    row_number() OVER (PARTITION BY t.trade_id ORDER BY s.changed_at DESC) = 1 AS is_current
FROM raw_trades t
JOIN raw_trade_statuses s ON t.trade_id = s.trade_id
JOIN raw_trade_types y ON t.type_code = y.type_code;

CREATE MATERIALIZED VIEW clean_trades AS
SELECT DISTINCT trade_id, account_id, symbol, trade_type, settlement, quantity, price, fee, commission, executed_by,
    min(valid_from) OVER (PARTITION BY trade_id) AS opened_at,
    max(valid_from) OVER (PARTITION BY trade_id) AS closed_at
FROM clean_trade_history;

CREATE MATERIALIZED VIEW clean_holdings AS
SELECT h.trade_id, h.opening_trade_id, t.account_id, t.symbol, t.opened_at, t.closed_at, t.price, t.fee, t.commission, h.quantity_before, h.quantity_after
FROM raw_holdings h
JOIN clean_trades t ON h.trade_id = t.trade_id;

CREATE MATERIALIZED VIEW clean_cash AS
SELECT p.payment_id, a.customer_id, p.account_id, p.paid_at, p.amount, p.description
FROM raw_cash p
JOIN clean_accounts a ON p.account_id = a.account_id AND p.paid_at BETWEEN a.valid_from AND a.valid_to;

CREATE MATERIALIZED VIEW clean_watch_history AS
SELECT w.customer_id, w.symbol, w.acted_at, IF(w.action = 'ACTV', 'Placed', 'Removed') AS action, s.company_id, s.exchange, s.status AS security_status
FROM raw_watches w
JOIN clean_securities s ON w.symbol = s.symbol AND w.acted_at BETWEEN s.valid_from AND s.valid_to;

CREATE MATERIALIZED VIEW clean_watches AS
WITH dated AS (
    SELECT customer_id, symbol, company_id, exchange,
        min(IF(action = 'Placed', acted_at)) AS placed_at, max(IF(action = 'Removed', acted_at)) AS removed_at
    FROM clean_watch_history
    GROUP BY 1, 2, 3, 4)
SELECT *, IF(removed_at IS NULL, 'Active', 'Inactive') AS status FROM dated;

CREATE MATERIALIZED VIEW clean_prices AS
WITH extremes AS (
    SELECT symbol, price_date, close, high, low, volume,
        min(low) OVER (PARTITION BY symbol ORDER BY price_date ROWS BETWEEN 364 PRECEDING AND CURRENT ROW) AS year_low,
        max(high) OVER (PARTITION BY symbol ORDER BY price_date ROWS BETWEEN 364 PRECEDING AND CURRENT ROW) AS year_high
    FROM raw_prices),
dated AS (
    SELECT e.*, l.price_date AS year_low_date, h.price_date AS year_high_date,
        row_number() OVER (PARTITION BY e.symbol, e.price_date ORDER BY l.price_date DESC, h.price_date DESC) AS recency
    FROM extremes e
    JOIN extremes l ON e.symbol = l.symbol AND e.year_low = l.low AND l.price_date <= e.price_date
    JOIN extremes h ON e.symbol = h.symbol AND e.year_high = h.high AND h.price_date <= e.price_date)
SELECT symbol, price_date, close, high, low, volume, year_low, year_low_date, year_high, year_high_date FROM dated WHERE recency = 1;

-- Marts

CREATE MATERIALIZED VIEW dim_date AS
SELECT date_format(calendar_date, '%Y%m%d') AS date_key, calendar_date, year(calendar_date) AS calendar_year, quarter(calendar_date) AS calendar_quarter,
    day_of_week(calendar_date) AS weekday, is_holiday
FROM raw_calendar;

CREATE MATERIALIZED VIEW dim_broker AS
SELECT lower(to_hex(md5(to_utf8(coalesce(CAST(employee_id AS varchar), ''))))) AS broker_key,
    employee_id AS broker_id, manager_id, first_name, last_name, branch, phone
FROM clean_employees
WHERE job = 'broker';

CREATE MATERIALIZED VIEW dim_customer AS
WITH filled AS (
    SELECT customer_id, status, valid_from, valid_to, is_current,
        coalesce(tax_id, last_value(tax_id) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS tax_id,
        coalesce(last_name, last_value(last_name) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS last_name,
        coalesce(first_name, last_value(first_name) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS first_name,
        coalesce(initial, last_value(initial) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS initial,
        coalesce(gender, last_value(gender) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS gender,
        coalesce(tier, last_value(tier) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS tier,
        coalesce(born_on, last_value(born_on) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS born_on,
        coalesce(street, last_value(street) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS street,
        coalesce(flat, last_value(flat) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS flat,
        coalesce(postal_code, last_value(postal_code) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS postal_code,
        coalesce(city, last_value(city) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS city,
        coalesce(region, last_value(region) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS region,
        coalesce(country, last_value(country) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS country,
        coalesce(email, last_value(email) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS email,
        coalesce(other_email, last_value(other_email) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS other_email,
        coalesce(home_phone, last_value(home_phone) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS home_phone,
        coalesce(work_phone, last_value(work_phone) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS work_phone,
        coalesce(mobile_phone, last_value(mobile_phone) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS mobile_phone,
        coalesce(local_tax_rate, last_value(local_tax_rate) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS local_tax_rate,
        coalesce(national_tax_rate, last_value(national_tax_rate) IGNORE NULLS OVER (PARTITION BY customer_id ORDER BY valid_from)) AS national_tax_rate
    FROM clean_customers)
SELECT lower(to_hex(md5(to_utf8(coalesce(CAST(c.customer_id AS varchar), '') || '-' || coalesce(CAST(c.valid_from AS varchar), ''))))) AS customer_key,
    c.*, p.credit_rating, p.net_worth, p.segment
FROM filled c
LEFT JOIN clean_prospects p ON upper(c.last_name) = p.last_name AND upper(c.first_name) = p.first_name;

CREATE MATERIALIZED VIEW dim_account AS
SELECT lower(to_hex(md5(to_utf8(coalesce(CAST(a.account_id AS varchar), '') || '-' || coalesce(CAST(a.valid_from AS varchar), ''))))) AS account_key,
    a.account_id, b.broker_key, c.customer_key, a.status, a.description, a.tax_status, a.valid_from, a.valid_to, a.is_current
FROM clean_accounts a
JOIN dim_customer c ON a.customer_id = c.customer_id AND a.valid_from BETWEEN c.valid_from AND c.valid_to
LEFT JOIN dim_broker b ON a.broker_id = b.broker_id;

CREATE MATERIALIZED VIEW dim_company AS
SELECT lower(to_hex(md5(to_utf8(coalesce(CAST(company_id AS varchar), '') || '-' || coalesce(CAST(valid_from AS varchar), ''))))) AS company_key,
    company_id, name, status, industry, sector, rating, rating NOT LIKE 'A%' AND rating <> 'BBB' AS is_low_grade, chief, valid_from, valid_to, is_current
FROM clean_companies;

CREATE MATERIALIZED VIEW dim_security AS
SELECT lower(to_hex(md5(to_utf8(coalesce(CAST(s.symbol AS varchar), '') || '-' || coalesce(CAST(s.valid_from AS varchar), ''))))) AS security_key,
    s.symbol, s.issue, s.status, s.exchange, s.shares, s.dividend, s.company_id, c.company_key, s.valid_from, s.valid_to, s.is_current
FROM clean_securities s
JOIN dim_company c ON s.company_id = c.company_id AND s.valid_from BETWEEN c.valid_from AND c.valid_to;

CREATE MATERIALIZED VIEW dim_trade AS
SELECT lower(to_hex(md5(to_utf8(coalesce(CAST(trade_id AS varchar), '') || '-' || coalesce(CAST(valid_from AS varchar), ''))))) AS trade_key,
    trade_id, status, settlement, trade_type, executed_by, valid_from, valid_to, is_current
FROM clean_trade_history;

CREATE MATERIALIZED VIEW fact_trades AS
SELECT d.trade_key, a.broker_key, a.customer_key, a.account_key, s.security_key, s.company_key,
    date(t.opened_at) AS opened_on, t.opened_at, date(t.closed_at) AS closed_on, t.closed_at, t.quantity, t.price, t.fee, t.commission
FROM clean_trades t
JOIN dim_trade d ON t.trade_id = d.trade_id AND t.opened_at BETWEEN d.valid_from AND d.valid_to
JOIN dim_account a ON t.account_id = a.account_id AND t.opened_at BETWEEN a.valid_from AND a.valid_to
JOIN dim_security s ON t.symbol = s.symbol AND t.opened_at BETWEEN s.valid_from AND s.valid_to;

CREATE MATERIALIZED VIEW fact_holdings AS
SELECT c.trade_key, o.trade_key AS opening_trade_key, a.customer_key, a.account_key, s.security_key, date(h.opened_at) AS traded_on,
    h.price, h.quantity_after AS quantity, h.price * h.quantity_after AS market_value, h.fee, h.commission
FROM clean_holdings h
JOIN dim_trade c ON h.trade_id = c.trade_id AND c.is_current
JOIN dim_trade o ON h.opening_trade_id = o.trade_id AND o.is_current
JOIN dim_account a ON h.account_id = a.account_id AND h.opened_at BETWEEN a.valid_from AND a.valid_to
JOIN dim_security s ON h.symbol = s.symbol AND h.opened_at BETWEEN s.valid_from AND s.valid_to;

CREATE MATERIALIZED VIEW fact_cash AS
SELECT a.customer_key, a.account_key, date(p.paid_at) AS paid_on, p.paid_at, p.amount, p.description
FROM clean_cash p
JOIN dim_account a ON p.account_id = a.account_id AND p.paid_at BETWEEN a.valid_from AND a.valid_to;

CREATE MATERIALIZED VIEW fact_cash_balances AS
SELECT customer_key, account_key, paid_on, count(*) AS payments, sum(amount) AS balance FROM fact_cash GROUP BY 1, 2, 3;

CREATE MATERIALIZED VIEW fact_watches AS
SELECT c.customer_key, s.security_key, date(w.placed_at) AS placed_on, date(w.removed_at) AS removed_on, w.status
FROM clean_watches w
JOIN dim_customer c ON w.customer_id = c.customer_id AND w.placed_at BETWEEN c.valid_from AND c.valid_to
JOIN dim_security s ON w.symbol = s.symbol AND w.placed_at BETWEEN s.valid_from AND s.valid_to;

CREATE MATERIALIZED VIEW fact_market AS
SELECT s.security_key, s.company_key, d.date_key, p.close / nullif(f.trailing_earnings_per_share, 0) AS price_to_earnings, s.dividend * 100 / p.close AS yield,
    p.year_high, p.year_high_date, p.year_low, p.year_low_date, p.close, p.high, p.low, p.volume
FROM clean_prices p
JOIN dim_date d ON p.price_date = d.calendar_date
JOIN dim_security s ON p.symbol = s.symbol AND p.price_date BETWEEN s.valid_from AND s.valid_to
LEFT JOIN clean_financials f ON s.company_id = f.company_id AND p.price_date BETWEEN f.valid_from AND f.valid_to;

CREATE MATERIALIZED VIEW fact_commissions AS
SELECT b.branch, date_trunc('month', t.closed_on) AS month, count(*) AS trades, sum(t.quantity * t.price) AS turnover, sum(t.commission) AS commission
FROM fact_trades t
JOIN dim_broker b ON t.broker_key = b.broker_key
GROUP BY 1, 2;
