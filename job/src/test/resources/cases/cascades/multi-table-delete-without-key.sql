-- One DELETE names a parent and a child without a key, whose equal rows are logged after the cascade has removed them.
-- servers: mysql57 mysql80 mysql84 mysql9 mariadb
CREATE TABLE shelf (id INT PRIMARY KEY);
CREATE TABLE tin (shelf INT, label VARCHAR(9), FOREIGN KEY (shelf) REFERENCES shelf (id) ON DELETE CASCADE);
INSERT INTO shelf VALUES (1), (2), (3);
INSERT INTO tin VALUES (1, 'peas'), (1, 'peas'), (2, 'peas'), (2, 'peas'), (3, 'corn'), (3, 'corn');
-- @stream
BEGIN;
DELETE s, t FROM shelf s STRAIGHT_JOIN tin t ON t.shelf = s.id WHERE s.id = 1;
DELETE FROM tin WHERE shelf = 2 LIMIT 1;
INSERT INTO shelf VALUES (1);
INSERT INTO tin VALUES (1, 'peas');
COMMIT;
