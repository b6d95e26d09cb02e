CREATE TABLE shops AS
SELECT n AS shop_id, format('Shop %d', n) AS name FROM UNNEST(sequence(0, 999)) AS numbers (n);

CREATE TABLE items AS
SELECT n AS item_id, n % 7 AS kind FROM UNNEST(sequence(0, 4999)) AS numbers (n);

-- Shop 0 makes half of the sales. Some others are not listed.
CREATE TABLE sales AS
SELECT n AS id, IF(n % 2 = 0, 0, n / 2 % 1100) AS shop_id, n % 5000 AS item_id, n * 7919 % 10007 AS amount
FROM TABLE(sequence(start => 1, stop => ${rows})) AS numbers (n);

CREATE TABLE few_deleted AS
SELECT n AS id, 'The same in every row' AS text FROM TABLE(sequence(start => 1, stop => ${rows})) AS numbers (n);

CREATE TABLE half_deleted AS
SELECT * FROM few_deleted;
