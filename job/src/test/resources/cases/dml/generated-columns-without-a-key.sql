-- Without a key a row is found by all its values, the generated ones too.
-- servers: mysql80 mysql84 mariadb
CREATE TABLE box (w INT, area INT AS (w * w) VIRTUAL, label VARCHAR(30) AS (CONCAT(w, ' wide')) STORED, qty INT);
INSERT INTO box (w, qty) VALUES (2, 50), (2, 50), (5, 70);
-- @stream
UPDATE box SET w = 9 WHERE w = 2 LIMIT 1;
DELETE FROM box WHERE w = 5;
