-- A parent's key is generated, by way of another generated column. A server that logs an update without them hides the cascade too.
-- servers: mysql80 mysql84 mariadb
CREATE TABLE shelf (id INT PRIMARY KEY, aisle INT, tens INT AS (aisle * 10) STORED, place INT AS (tens + 1) STORED UNIQUE);
CREATE TABLE item (id INT PRIMARY KEY, place INT, FOREIGN KEY (place) REFERENCES shelf (place) ON UPDATE CASCADE ON DELETE CASCADE);
INSERT INTO shelf (id, aisle) VALUES (1, 1), (2, 2), (3, 3);
INSERT INTO item VALUES (1, 11), (2, 21), (3, 31);
-- @stream
UPDATE shelf SET aisle = 7 WHERE id = 1;
DELETE FROM shelf WHERE id = 2;
