-- One day's load, of about 1% of each large table: mostly inserts, with corrections and deletes among recent rows.
-- ${batch} counts the days from 0.

INSERT INTO raw.daily_prices
SELECT n, date_add('day', 1000 + ${batch}, DATE '2020-01-01'), CAST(10 + (n + ${batch}) * 2654435761 % 9973 * 0.01 AS decimal(10, 2)), n * 7919 % 100000
FROM TABLE(sequence(start => 0, stop => ${symbols} - 1)) AS numbers (n);

INSERT INTO raw.trade_events
SELECT trade_id + ${trades} * (1 + ${batch}), step, status, date_add('day', 1000 + ${batch}, DATE '2020-01-01'), account_id, symbol_id, side, quantity, price
FROM raw.trade_events WHERE trade_id < ${trades} * 6 / 1000;

UPDATE raw.trade_events SET quantity = quantity + 1
WHERE trade_id BETWEEN ${trades} * 98 / 100 AND ${trades} - 1 AND trade_id % 10 = ${batch};

DELETE FROM raw.trade_events
WHERE trade_id BETWEEN ${trades} * 98 / 100 AND ${trades} - 1 AND trade_id % 10 = 5 + ${batch};

INSERT INTO raw.cash_transactions
SELECT transaction_id + ${trades} * (1 + ${batch}), account_id, date_add('day', 1000 + ${batch}, DATE '2020-01-01'), amount, kind
FROM raw.cash_transactions WHERE transaction_id < ${trades} * 6 / 1000;

UPDATE raw.cash_transactions SET amount = -amount
WHERE transaction_id BETWEEN ${trades} * 98 / 100 AND ${trades} - 1 AND transaction_id % 10 = ${batch};

DELETE FROM raw.cash_transactions
WHERE transaction_id BETWEEN ${trades} * 98 / 100 AND ${trades} - 1 AND transaction_id % 10 = 5 + ${batch};

-- New versions close the current rows of 1% of each dimension, and always that of account 0, which many trades are joined to
INSERT INTO raw.customer_changes (customer_id, changed_on, name, email, tier, region_id, p01, p07)
SELECT n, date_add('day', 1000 + ${batch}, DATE '2020-01-01'), format('customer %d', n), format('new%d@example.com', n), n % 7, n % 53, n % 11, n % 13
FROM TABLE(sequence(start => ${batch}, stop => ${customers} - 1, step => 100)) AS numbers (n);

INSERT INTO raw.account_changes
SELECT n, date_add('day', 1000 + ${batch}, DATE '2020-01-01'), CAST(n % ${customers} AS varchar), (n + ${batch}) % ${brokers}, 'open'
FROM TABLE(sequence(start => 0, stop => ${accounts} - 1)) AS numbers (n) WHERE n = 0 OR n % 100 = 1 + ${batch};

INSERT INTO raw.security_changes
SELECT n, date_add('day', 1000 + ${batch}, DATE '2020-01-01'), format('Security %d', n), n % 12, (n + 1) % 7
FROM TABLE(sequence(start => ${batch}, stop => ${symbols} - 1, step => 100)) AS numbers (n);

UPDATE raw.brokers SET name = name || 'Jr' WHERE broker_id % 100 = ${batch};
