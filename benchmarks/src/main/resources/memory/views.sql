CREATE MATERIALIZED VIEW inner_join AS
SELECT id, amount, name FROM skewed.sales JOIN skewed.shops USING (shop_id);

CREATE MATERIALIZED VIEW left_join AS
SELECT id, amount, name FROM skewed.sales LEFT JOIN skewed.shops USING (shop_id);

CREATE MATERIALIZED VIEW sum_over_inner_joins AS
SELECT name, kind, sum(amount) AS amount FROM skewed.sales JOIN skewed.shops USING (shop_id) JOIN skewed.items USING (item_id) GROUP BY 1, 2;

CREATE MATERIALIZED VIEW sum_over_left_join AS
SELECT name, count(*) AS sales, sum(amount) AS amount FROM skewed.sales LEFT JOIN skewed.shops USING (shop_id) GROUP BY 1;

CREATE MATERIALIZED VIEW three_equal_rows AS
SELECT text FROM skewed.few_deleted;

CREATE MATERIALIZED VIEW half_of_equal_rows AS
SELECT text FROM skewed.half_deleted;
