-- These columns read a TIMESTAMP, and yet have one value: they are stored, or take no notice of the time zone.
-- servers: mysql57 mysql80 mysql84 mysql9 mariadb
CREATE TABLE login (id INT PRIMARY KEY, ended TIMESTAMP NULL, live INT AS (IF(ended IS NULL, 1, NULL)) VIRTUAL, day DATE AS (DATE(ended)) STORED);
INSERT INTO login (id, ended) VALUES (1, '2020-06-01 01:00:00'), (2, NULL);
-- @stream
CREATE TABLE logout (id INT PRIMARY KEY, ended TIMESTAMP NULL, day DATE AS (DATE(ended)) STORED);
INSERT INTO logout (id, ended) VALUES (1, '2020-06-01 01:00:00');
INSERT INTO login (id, ended) VALUES (3, '2020-06-01 01:00:00');
