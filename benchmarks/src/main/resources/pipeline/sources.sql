-- The raw tables of a brokerage. Prices and trades cover the 1,000 days from 2020-01-01; trades are numbered in time order.

CREATE TABLE brokers AS
SELECT n AS broker_id, format(' Broker %d ', n) AS name, n % 40 AS branch_id
FROM TABLE(sequence(start => 0, stop => ${brokers} - 1)) AS numbers (n);

CREATE TABLE security_changes AS
SELECT n % ${symbols} AS symbol_id, date_add('day', n / ${symbols} * 400, DATE '2020-01-01') AS changed_on,
    format('Security %d', n % ${symbols}) AS name, n * 31 % 12 AS sector_id, n * 17 % 7 AS rating
FROM TABLE(sequence(start => 0, stop => ${symbols} * 2 - 1)) AS numbers (n);

CREATE TABLE daily_prices AS
SELECT n % ${symbols} AS symbol_id, date_add('day', n / ${symbols}, DATE '2020-01-01') AS price_date,
    CAST(10 + n * 2654435761 % 9973 * 0.01 AS decimal(10, 2)) AS close, n * 7919 % 100000 AS volume
FROM TABLE(sequence(start => 0, stop => ${symbols} * 1000 - 1)) AS numbers (n);

-- Three versions of each customer. A preference is NULL in a version that did not set it.
CREATE TABLE customer_changes AS
SELECT n % ${customers} AS customer_id, date_add('day', n / ${customers} * 300, DATE '2020-01-01') AS changed_on,
    format(' customer %d', n % ${customers}) AS name, format('C%d@Example.com', n) AS email, n * 13 % 7 AS tier, n * 29 % 53 AS region_id,
    IF(n % 2 = 0, n % 90) AS p01, IF(n % 3 = 0, n % 91) AS p02, IF(n % 4 = 0, n % 92) AS p03, IF(n % 5 = 0, n % 93) AS p04,
    IF(n % 6 = 0, n % 94) AS p05, IF(n % 2 = 0, n % 95) AS p06, IF(n % 3 = 0, n % 96) AS p07, IF(n % 4 = 0, n % 97) AS p08,
    IF(n % 5 = 0, n % 98) AS p09, IF(n % 6 = 0, n % 99) AS p10, IF(n % 2 = 0, n % 100) AS p11, IF(n % 3 = 0, n % 101) AS p12,
    IF(n % 4 = 0, n % 102) AS p13, IF(n % 5 = 0, n % 103) AS p14, IF(n % 6 = 0, n % 104) AS p15, IF(n % 2 = 0, n % 105) AS p16,
    IF(n % 3 = 0, n % 106) AS p17, IF(n % 4 = 0, n % 107) AS p18, IF(n % 5 = 0, n % 108) AS p19, IF(n % 6 = 0, n % 109) AS p20
FROM TABLE(sequence(start => 0, stop => ${customers} * 3 - 1)) AS numbers (n);

-- The customer's key comes as text. Some accounts have no broker.
CREATE TABLE account_changes AS
SELECT n % ${accounts} AS account_id, date_add('day', n / ${accounts} * 500, DATE '2020-01-01') AS changed_on,
    CAST(n % ${customers} AS varchar) AS customer_reference, IF(n % 97 <> 0, n * 7 % ${brokers}) AS broker_id,
    IF(n % 23 = 0, 'closed', 'open') AS status
FROM TABLE(sequence(start => 0, stop => ${accounts} * 2 - 1)) AS numbers (n);

-- Two events for each trade. Account 0 makes one trade in 200.
CREATE TABLE trade_events AS
SELECT id AS trade_id, step, CASE WHEN step = 0 THEN 'submitted' WHEN id % 19 = 0 THEN 'cancelled' ELSE 'completed' END AS status,
    date_add('day', id * 1000 / ${trades}, DATE '2020-01-01') AS trade_date,
    IF(id % 200 = 0, 0, id * 7919 % ${accounts}) AS account_id, id * 104729 % 1009 % ${symbols} AS symbol_id,
    IF(id % 3 = 0, 'sell', 'buy') AS side, 1 + id % 500 AS quantity, CAST(10 + id * 31 % 9973 * 0.01 AS decimal(10, 2)) AS price
FROM (SELECT n / 2 AS id, n % 2 AS step FROM TABLE(sequence(start => 0, stop => ${trades} * 2 - 1)) AS numbers (n));

CREATE TABLE cash_transactions AS
SELECT n AS transaction_id, n * 6007 % ${accounts} AS account_id, date_add('day', n * 1000 / ${trades}, DATE '2020-01-01') AS booked_on,
    CAST((n * 37 % 200000 - 90000) * 0.01 AS decimal(12, 2)) AS amount, IF(n % 4 = 0, 'Fee ', ' Transfer') AS kind
FROM TABLE(sequence(start => 0, stop => ${trades} - 1)) AS numbers (n);
