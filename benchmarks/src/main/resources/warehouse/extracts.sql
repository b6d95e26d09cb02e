-- Tables that each batch replaces whole. A few employees and prospects differ from one batch to the next. The others come back the same.

CREATE TABLE employees AS
SELECT format('E%06d', n) AS employee_id, format('E%06d', n / 20) AS manager_id, format(' First%d', n % 499) AS first_name, format('Last%d ', n % 9973) AS last_name,
    IF(n % 3 = 0, 'broker', 'staff') AS job, format('Branch %d', n % 40 + IF(n % 1000 < ${batch}, 1, 0)) AS branch, format('555-%07d', n * 7919) AS phone
FROM TABLE(sequence(start => 0, stop => ${employees} - 1)) AS numbers (n);

CREATE TABLE prospects AS
SELECT format('P%07d', n) AS prospect_id, format('LAST%d', n % 9973) AS last_name, format('FIRST%d', n % 499) AS first_name,
    20000 + n * 7919 % 300000 + IF(n % 500 < ${batch}, 1000, 0) AS income, 18 + n % 70 AS age, 300 + n * 31 % 550 AS credit_rating, n * 104729 % 3000000 AS net_worth
FROM TABLE(sequence(start => 0, stop => ${prospects} - 1)) AS numbers (n);

CREATE TABLE industries AS
SELECT format('%02d', n) AS industry_code, format('Industry %d', n) AS name, format('Sector %d', n % 12) AS sector FROM UNNEST(sequence(0, 99)) AS numbers (n);

CREATE TABLE tax_rates AS
SELECT format('T%03d', n) AS tax_code, format('Tax %d', n) AS name, CAST(n % 40 / 1e2 AS decimal(6, 5)) AS rate FROM UNNEST(sequence(0, 319)) AS numbers (n);
