-- A system-versioned parent's deletes and updates are both logged as updates, and each sets off only its own action.
-- servers: mariadb
CREATE TABLE team (id INT PRIMARY KEY, name VARCHAR(9)) WITH SYSTEM VERSIONING;
CREATE TABLE player (id INT PRIMARY KEY, team INT, FOREIGN KEY (team) REFERENCES team (id) ON DELETE SET NULL ON UPDATE CASCADE);
INSERT INTO team VALUES (1, 'a'), (2, 'b'), (3, 'c');
INSERT INTO player VALUES (1, 1), (2, 2), (3, 3);
-- @stream
UPDATE team SET name = 'renamed' WHERE id = 1;
UPDATE team SET id = 20 WHERE id = 2;
DELETE FROM team WHERE id = 3;
DELETE HISTORY FROM team;
