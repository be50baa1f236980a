-- NOBLOB leaves out the large objects that a statement did not set, which must keep their values.
-- servers: mysql57 mysql80 mysql84 mysql9 mariadb
CREATE TABLE page (id INT PRIMARY KEY, hits INT, body TEXT, image BLOB);
INSERT INTO page VALUES (1, 0, 'one', X'01'), (2, 0, 'two', X'02'), (3, 0, 'three', X'03');
-- @stream
SET SESSION binlog_row_image = NOBLOB;
UPDATE page SET hits = 5 WHERE id = 1;
UPDATE page SET id = 20, body = 'twenty' WHERE id = 2;
DELETE FROM page WHERE id = 3;
INSERT INTO page (id, body) VALUES (4, 'four');
