CREATE TABLE users AS
SELECT lower(to_hex(md5(to_big_endian_64(n)))) AS user_id, format('country %02d', n * 7919 % 50) AS country, ARRAY['free', 'plus', 'pro'][n % 3 + 1] AS tier
FROM TABLE(sequence(start => 1, stop => ${users})) AS numbers (n);

-- The first ${events} are 90 days. Each column takes other digits of a random number.
CREATE TABLE events AS
SELECT
    n AS event_id,
    lower(to_hex(md5(to_big_endian_64(r % ${users} + 1)))) AS user_id,
    date_add('millisecond', (n - 1) * 7776000000 / ${events}, TIMESTAMP '2026-01-01 00:00:00.000000') AS at,
    CASE s % 10 WHEN 0 THEN 'buy' WHEN 1 THEN 'cart' ELSE 'view' END AS kind,
    '/page/' || CAST(s / 10 % 5000 AS varchar) AS page,
    'app ' || CAST(s / 50000 % 6 AS varchar) AS app,
    CAST(s / 300000 % 20000 * 0.01 AS decimal(10, 2)) AS amount,
    s / 6000000000 % 2000 AS millis
FROM (
    SELECT
        n,
        bitwise_right_shift(from_big_endian_64(xxhash64(to_big_endian_64(n))), 1) AS r,
        bitwise_right_shift(from_big_endian_64(xxhash64(to_big_endian_64(-n))), 1) AS s
    FROM TABLE(sequence(start => ${first}, stop => ${last})) AS numbers (n));
