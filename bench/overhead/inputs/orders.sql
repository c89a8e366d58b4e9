-- SQLite's work: insert, index, group, update and delete @rows rows in memory.
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer TEXT, amount INTEGER, note TEXT);
WITH RECURSIVE ids(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < @rows)
INSERT INTO orders
SELECT id, printf('customer-%d', id * 7919 % 10007), id * 31 % 1000, hex(id * id) FROM ids;
CREATE INDEX orders_by_customer ON orders(customer);
SELECT sum(length(notes))
FROM (SELECT group_concat(lower(note)) AS notes FROM orders GROUP BY customer);
UPDATE orders SET note = json_object('note', note, 'amount', amount) WHERE amount % 2 = 0;
SELECT sum(json_extract(note, '$.amount')) FROM orders WHERE amount % 2 = 0;
DELETE FROM orders WHERE amount % 3 = 0;
