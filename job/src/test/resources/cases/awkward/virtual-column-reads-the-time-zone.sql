-- A virtual column takes the date of a TIMESTAMP. The log has it in the writer's time zone, and the copy reads it in UTC.
-- servers: mysql57 mysql80 mysql84 mysql9 mariadb
-- refuses: virtual zone --exclude-columns
CREATE TABLE anchor (id INT PRIMARY KEY);
-- @stream
CREATE TABLE login (id INT PRIMARY KEY, at TIMESTAMP NULL, day DATE AS (DATE(at)) VIRTUAL);
INSERT INTO login (id, at) VALUES (1, '2020-06-01 01:00:00');
INSERT INTO login (id, at) VALUES (2, '2020-06-01 01:00:00');
