-- MySQL 5.7 gives computed bytes in JSON a type code of their own, which no later MySQL can make.
-- servers: mysql57 mysql84
-- targets: postgres
CREATE TABLE note (id INT PRIMARY KEY, j JSON);
INSERT INTO note VALUES (1, JSON_ARRAY(CAST(REPEAT('z', 90) AS BINARY)));
-- @stream
INSERT INTO note VALUES (2, JSON_ARRAY(CAST(REPEAT('z', 90) AS BINARY)));
