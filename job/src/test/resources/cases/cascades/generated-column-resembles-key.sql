-- A generated column's expression holds the key's name only inside a string, so the cascade leaves it as it is.
-- servers: mysql57 mysql80 mysql84 mysql9 mariadb
CREATE TABLE account (id INT PRIMARY KEY);
CREATE TABLE visit (id INT PRIMARY KEY, account_id INT, doc JSON, other VARCHAR(20) AS (JSON_UNQUOTE(JSON_EXTRACT(doc, '$.account_id'))),
  FOREIGN KEY (account_id) REFERENCES account (id) ON DELETE SET NULL);
INSERT INTO account VALUES (1), (2);
INSERT INTO visit (id, account_id, doc) VALUES (1, 1, '{"account_id": "x"}'), (2, 2, NULL);
-- @stream
DELETE FROM account WHERE id = 1;
