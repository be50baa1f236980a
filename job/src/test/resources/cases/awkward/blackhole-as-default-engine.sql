-- The log does not show a session's default engine, and an ALTER can empty a table by its engine alone.
-- servers: mysql57 mysql80 mysql84 mysql9
-- allows: rereading
CREATE TABLE emptied (id INT PRIMARY KEY);
INSERT INTO emptied VALUES (1);
-- @stream
SET default_storage_engine = BLACKHOLE;
CREATE TABLE sink (id INT PRIMARY KEY);
INSERT INTO sink VALUES (1);
ALTER TABLE emptied ENGINE = BLACKHOLE;
INSERT INTO emptied VALUES (2);
