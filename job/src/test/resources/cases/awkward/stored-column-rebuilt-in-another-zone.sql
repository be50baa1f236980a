-- An ALTER that copies the table computes its stored columns again, in its own session's time zone.
-- servers: mysql57 mysql80 mysql84 mysql9 mariadb
-- allows: rereading
CREATE TABLE visit (id INT PRIMARY KEY, n INT, at TIMESTAMP NULL, hour INT AS (HOUR(at)) STORED);
INSERT INTO visit (id, at) VALUES (1, '2024-01-01 10:00:00');
-- @stream
SET time_zone = '-03:00';
ALTER TABLE visit MODIFY n BIGINT;
