-- The servers sort a SET as an unsigned number and compare it as a signed one, which matters once its 64th member is in.
-- servers: mysql57 mysql80 mysql84 mysql9 mariadb
CREATE TABLE keyed (s SET('m1','m2','m3','m4','m5','m6','m7','m8','m9','m10','m11','m12','m13','m14','m15','m16','m17','m18','m19','m20','m21','m22','m23','m24','m25','m26','m27','m28','m29','m30','m31','m32','m33','m34','m35','m36','m37','m38','m39','m40','m41','m42','m43','m44','m45','m46','m47','m48','m49','m50','m51','m52','m53','m54','m55','m56','m57','m58','m59','m60','m61','m62','m63','m64') PRIMARY KEY, n INT);
CREATE TABLE keyless LIKE keyed;
ALTER TABLE keyless DROP PRIMARY KEY;
INSERT INTO keyed VALUES (1, 1), (1 << 63, 2), (18446744073709551615, 3), ((1 << 63) + 5, 4);
INSERT INTO keyless SELECT * FROM keyed;
-- @stream
UPDATE keyed SET n = 0 WHERE n = 3;
DELETE FROM keyed WHERE n = 2;
UPDATE keyless SET n = 0 WHERE n = 3;
DELETE FROM keyless WHERE n = 2;
