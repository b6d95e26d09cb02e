-- What a brokerage's systems deliver each day. The same query gives the two years of history and each later day.
-- ${trades} is the number of trades in a day. ${trades.rows} has a row for each one in the days that are loaded,
-- with its number n, its day, its moment, and a large random number r.

CREATE TABLE prices AS
SELECT date(moment) AS price_date, upper(to_base(1679616 + n % ${symbols} * 7368787 % 58786559, 36)) AS symbol,
    CAST(level AS decimal(10, 2)) AS close, CAST(level * (1 + r % 300 / 1e4) AS decimal(10, 2)) AS high,
    CAST(level * (1 - r / 300 % 300 / 1e4) AS decimal(10, 2)) AS low, r / 90000 % 1000000 AS volume
FROM (SELECT *, (20 + n % ${symbols} % 400) * (1.5 + sin(day / (40e0 + n % ${symbols} % 90) + n % ${symbols}) / 2 + r % 1009 / 1e4) AS level FROM ${symbols.rows});

CREATE TABLE trades AS
SELECT n AS trade_id, moment AS placed_at, format('A%08d', r % (day * ${accounts} / 2 + 1)) AS account_id,
    upper(to_base(1679616 + r / 1000003 % ${symbols} * 7368787 % 58786559, 36)) AS symbol,
    ARRAY['MB', 'MS', 'LB', 'LS', 'SL'][1 + r / 7 % 5] AS type_code, r / 11 % 4 = 0 AS is_cash, 1 + r / 13 % 800 AS quantity,
    CAST(10 + r / 17 % 50000 / 1e2 AS decimal(10, 2)) AS price, CAST(r / 19 % 3000 / 1e2 AS decimal(10, 2)) AS fee,
    CAST(r / 23 % 9000 / 1e2 AS decimal(10, 2)) AS commission, format('Trader %d', r / 29 % 5000) AS executed_by
FROM ${trades.rows};

-- Half of the trades wait before they are submitted
CREATE TABLE trade_statuses AS
SELECT n AS trade_id, date_add('second', step * (1 + r % 600), moment) AS changed_at,
    CASE step WHEN 0 THEN 'PNDG' WHEN 1 THEN 'SBMT' ELSE IF(r % 15 = 0, 'CNCL', 'CMPT') END AS status_code
FROM ${trades.rows} CROSS JOIN UNNEST(sequence(r / 31 % 2, 2)) AS steps (step);

CREATE TABLE holdings AS
SELECT n AS trade_id, IF(r % 3 = 0, r / 37 % (n + 1), n) AS opening_trade_id, IF(r % 3 = 0, r / 41 % 800, 0) AS quantity_before, 1 + r / 13 % 800 AS quantity_after
FROM ${trades.rows} WHERE r % 15 > 1;

CREATE TABLE cash AS
SELECT n AS payment_id, format('A%08d', r / 3 % (day * ${accounts} / 2 + 1)) AS account_id, moment AS paid_at,
    CAST((r / 43 % 2000000 - 900000) / 1e2 AS decimal(12, 2)) AS amount, format(' Payment %x ', r % 100000000000) AS description
FROM ${payments.rows};

-- A customer watches a few symbols, so that some watches are later cancelled
CREATE TABLE watches AS
SELECT n AS event_id, format('C%08d', customer) AS customer_id,
    upper(to_base(1679616 + (customer * 31 + r / 47 % 40) % ${symbols} * 7368787 % 58786559, 36)) AS symbol, moment AS acted_at, IF(r / 53 % 5 = 0, 'CNCL', 'ACTV') AS action
FROM (SELECT *, r % (day * ${customers} / 2 + 1) AS customer FROM ${watches.rows});

-- Every other event brings a new customer. The rest change an earlier one, and leave out most fields.
CREATE TABLE customers AS
SELECT format('C%08d', IF(is_new, n / 2, r % (n / 2 + 1))) AS customer_id, moment AS changed_at, IF(is_new, 'NEW', IF(r % 20 = 0, 'INACT', 'UPD')) AS action,
    IF(is_new, format('%09d', r % 1000000000)) AS tax_id, IF(is_new OR r % 9 = 0, format('Last%d', n % 9973)) AS last_name,
    IF(is_new, format('First%d', n % 499)) AS first_name, IF(is_new AND r % 3 = 0, chr(65 + r % 26)) AS initial, IF(is_new, IF(r % 2 = 0, 'f', 'm')) AS gender,
    IF(is_new OR r % 4 = 0, 1 + r / 5 % 3) AS tier, IF(is_new, date_add('day', r % 20000, DATE '1945-01-01')) AS born_on,
    IF(has_moved, format('%d High Street', r % 900)) AS street, IF(has_moved AND r % 2 = 0, format('Flat %d', r % 70)) AS flat,
    IF(has_moved, format('%05d', r % 99991)) AS postal_code, IF(has_moved, format('City %d', r % 700)) AS city,
    IF(has_moved, format('Region %d', r % 50)) AS region, IF(has_moved, IF(r % 7 = 0, 'Canada', 'United States')) AS country,
    IF(is_new OR r % 5 = 0, format('C%d@Example.com', n)) AS email, IF(r % 6 = 0, format('c%d@example.org', n)) AS other_email,
    IF(is_new OR r % 7 = 0, format('555-%07d', r % 9999991)) AS home_phone, IF(r % 8 = 0, format('555-%07d', r % 9999973)) AS work_phone,
    IF(r % 3 = 1, format('555-%07d', r % 9999971)) AS mobile_phone, IF(has_moved, format('T%03d', r % 300)) AS local_tax_code,
    IF(has_moved, format('T%03d', 300 + r % 20)) AS national_tax_code
FROM (SELECT *, n % 2 = 0 AS is_new, n % 2 = 0 OR r / 59 % 3 = 0 AS has_moved FROM ${customers.rows});

CREATE TABLE accounts AS
SELECT format('A%08d', account) AS account_id, moment AS changed_at, IF(n % 2 = 0, 'NEW', IF(r % 12 = 0, 'CLOSE', 'UPD')) AS action,
    format('C%08d', account * ${customers} / ${accounts}) AS customer_id, IF(r % 97 > 0, format('E%06d', r / 61 % ${employees} / 3 * 3)) AS broker_id,
    format('Account %x', r % 1000000007) AS description, r / 67 % 3 AS tax_status
FROM (SELECT *, IF(n % 2 = 0, n / 2, r % (n / 2 + 1)) AS account FROM ${accounts.rows});

-- Fixed-width records of companies, securities and financial results. The history begins with every company and security.
CREATE TABLE filings AS
SELECT format_datetime(moment, 'yyyyMMdd-HHmmss') || kind || CASE kind
    WHEN 'CMP' THEN format('%010d%-40s%-4s%02d%-4s%-30s', subject, format('Company %d', subject), IF(r % 30 = 0, 'INAC', 'ACTV'), r / 3 % 100,
        ARRAY['AAA', 'AA', 'A', 'BBB', 'BB', 'C'][1 + r / 7 % 6], format('Chief %d', r % 9973))
    WHEN 'SEC' THEN format('%-15s%-6s%-4s%-6s%013d%8.2f%010d', upper(to_base(1679616 + subject * 7368787 % 58786559, 36)), IF(subject % 2 = 0, 'COMMON', 'PREF'),
        IF(r % 30 = 0, 'INAC', 'ACTV'), ARRAY['NORTH', 'SOUTH', 'EAST'][1 + subject % 3], r % 900000000, r / 11 % 300 / 1e2, subject / 2)
    ELSE format('%010d%4d%1d%17.2f%17.2f%8.2f', subject, year(moment), quarter(moment), r % 90000000000 / 1e2, r / 13 % 9000000000 / 1e2, r / 17 % 900 / 1e2)
    END AS line
FROM (
    SELECT moment, r, CASE n % 10 WHEN 0 THEN 'CMP' WHEN 1 THEN 'SEC' ELSE 'FIN' END AS kind, r / 71 % ${symbols} / IF(n % 10 = 1, 1, 2) AS subject
    FROM ${filings.rows}
    UNION ALL
    SELECT date_add('day', -1, moment), r, kind, n / IF(kind = 'SEC', 1, 2)
    FROM ${symbols.rows} CROSS JOIN UNNEST(ARRAY['CMP', 'SEC']) AS kinds (kind)
    WHERE day = 0 AND (kind = 'SEC' OR n % 2 = 0));
