-- Reference tables that are loaded once.

CREATE TABLE calendar AS
SELECT date_add('day', n, DATE '2022-01-01') AS calendar_date, n % 41 = 0 AS is_holiday FROM UNNEST(sequence(0, 3652)) AS numbers (n);

CREATE TABLE trade_types AS
SELECT type_code, CAST(name AS varchar) AS name, is_sale
FROM (VALUES ('MB', 'Market buy', false), ('MS', 'Market sell', true), ('LB', 'Limit buy', false), ('LS', 'Limit sell', true), ('SL', 'Stop loss', true))
    AS types (type_code, name, is_sale);
