-- Cascades through a composite key, down a self-reference, into a table without a key, and by a key that the child spells
-- in another case. A session without foreign key checks sets none of them off.
-- servers: mysql57 mysql80 mysql84 mysql9 mariadb
CREATE TABLE region (country VARCHAR(5), n INT, PRIMARY KEY (country, n));
CREATE TABLE office (id INT PRIMARY KEY, country VARCHAR(5), n INT, FOREIGN KEY (country, n) REFERENCES region (country, n) ON DELETE CASCADE ON UPDATE CASCADE);
CREATE TABLE staff (id INT PRIMARY KEY, office INT, boss INT, FOREIGN KEY (office) REFERENCES office (id) ON DELETE CASCADE ON UPDATE SET NULL, FOREIGN KEY (boss) REFERENCES staff (id) ON DELETE CASCADE);
CREATE TABLE badge (staff INT, FOREIGN KEY (staff) REFERENCES staff (id) ON DELETE SET NULL);
INSERT INTO region VALUES ('de', 1), ('de', 2), ('fr', 1), ('it', 1);
INSERT INTO office VALUES (1, 'DE', 1), (2, 'de', 2), (3, 'fr', 1), (4, 'it', 1);
INSERT INTO staff VALUES (1, 1, NULL), (2, 2, 1), (3, 3, 2), (4, 3, NULL), (5, 4, NULL);
INSERT INTO badge VALUES (1), (3), (3), (4);
-- @stream
DELETE FROM region WHERE country = 'de' AND n = 1;
UPDATE region SET n = 7 WHERE country = 'de';
UPDATE office SET id = 30 WHERE id = 3;
SET foreign_key_checks = 0;
DELETE FROM region WHERE country = 'it';
