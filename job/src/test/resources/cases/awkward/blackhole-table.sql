-- A BLACKHOLE table keeps nothing, though the log has every row that was put into it.
-- servers: mysql57 mysql80 mysql84 mysql9
CREATE TABLE sink (id INT PRIMARY KEY, note VARCHAR(20)) ENGINE = BLACKHOLE;
-- @stream
INSERT INTO sink VALUES (1, 'gone'), (2, 'gone too');
