-- Some of many equal rows are removed, whichever files and writers they fall to.
CREATE TABLE parcels WITH (partitioning = ARRAY['bucket(id, 4)']) AS SELECT id, id % 3 AS depot, id % 2 AS size FROM UNNEST(sequence(1, 400)) AS t (id);
CREATE MATERIALIZED VIEW v WITH (partitioning = ARRAY['depot']) AS SELECT depot, size FROM parcels;
-- check v
INSERT INTO parcels SELECT id + 1000, depot, size FROM parcels WHERE id < 90;
-- check v incremental
DELETE FROM parcels WHERE id % 7 < 3 OR (depot = 2 AND size = 0);
-- check v incremental
