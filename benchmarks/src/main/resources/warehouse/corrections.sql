-- What the mixed batch does beside adding a day: it updates or deletes a thousandth of the history, spread over all of it.

UPDATE landing.prices SET close = close + 1, high = high + 1 WHERE volume % 10000 < 7;
DELETE FROM landing.prices WHERE volume % 10000 BETWEEN 7 AND 9;

UPDATE landing.trades SET quantity = quantity + 1, fee = 0 WHERE trade_id * 7919 % 10007 < 7;
DELETE FROM landing.trades WHERE trade_id * 7919 % 10007 BETWEEN 7 AND 9;

UPDATE landing.trade_statuses SET changed_at = changed_at + INTERVAL '1' SECOND WHERE trade_id * 7919 % 10007 < 7;
DELETE FROM landing.trade_statuses WHERE trade_id * 7919 % 10007 BETWEEN 7 AND 9;

UPDATE landing.holdings SET quantity_after = quantity_after + 1 WHERE trade_id * 7919 % 10007 < 7;
DELETE FROM landing.holdings WHERE trade_id * 7919 % 10007 BETWEEN 7 AND 9;

UPDATE landing.cash SET amount = -amount WHERE payment_id * 7919 % 10007 < 7;
DELETE FROM landing.cash WHERE payment_id * 7919 % 10007 BETWEEN 7 AND 9;

DELETE FROM landing.watches WHERE event_id * 7919 % 10007 < 10;

UPDATE landing.customers SET email = 'corrected@example.com' WHERE crc32(to_utf8(customer_id)) % 1000 = 0;

UPDATE landing.accounts SET tax_status = (tax_status + 1) % 3 WHERE crc32(to_utf8(account_id)) % 1000 = 0;
