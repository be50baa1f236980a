-- MySQL 5.7 prints a whole double in JSON without its point, and later versions with it.
-- Without a key, a delete finds its row only if the log spells the document as the copy did.
-- servers: mysql57 mysql80 mysql84 mysql9
CREATE TABLE doc (n INT, j JSON);
INSERT INTO doc VALUES (1, '[1.0, -3.0, 1e3, 1e15, 2.5]'), (2, '7.0');
-- @stream
INSERT INTO doc SELECT n + 2, j FROM doc;
DELETE FROM doc WHERE n IN (1, 4);
