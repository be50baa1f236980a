-- A row written through a MERGE table lands in one of the tables under it, and the log names only the MERGE table.
-- servers: mysql57 mysql80 mysql84 mysql9 mariadb
-- refuses: merge --exclude
CREATE TABLE anchor (id INT PRIMARY KEY);
-- @stream
CREATE TABLE calls_old (id INT PRIMARY KEY, secs INT) ENGINE = MyISAM;
CREATE TABLE calls_new (id INT PRIMARY KEY, secs INT) ENGINE = MyISAM;
CREATE TABLE calls (id INT PRIMARY KEY, secs INT) ENGINE = MERGE UNION = (calls_old, calls_new) INSERT_METHOD = LAST;
INSERT INTO calls_old VALUES (1, 30);
INSERT INTO calls VALUES (2, 45);
UPDATE calls SET secs = 31 WHERE id = 1;
