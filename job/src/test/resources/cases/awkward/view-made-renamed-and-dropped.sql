-- CREATE TABLE IF NOT EXISTS does nothing over a view, also where the view is gone or renamed by the time that it is read.
-- servers: mysql57 mysql80 mysql84 mysql9 mariadb
-- allows: rereading
CREATE TABLE account (id INT PRIMARY KEY);
CREATE VIEW dropped AS SELECT * FROM account;
CREATE VIEW moved AS SELECT * FROM account;
CREATE VIEW replaced AS SELECT * FROM account;
-- @stream
CREATE TABLE IF NOT EXISTS dropped (id INT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS moved LIKE account;
CREATE TABLE IF NOT EXISTS replaced (id INT PRIMARY KEY);
DROP VIEW dropped, replaced;
RENAME TABLE moved TO elsewhere;
CREATE TABLE IF NOT EXISTS replaced (name VARCHAR(9) PRIMARY KEY, n INT);
INSERT INTO replaced VALUES ('a', 1);
