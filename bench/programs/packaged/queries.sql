-- Fills, indexes, joins and searches a table.
CREATE TABLE items(id INTEGER PRIMARY KEY, kind INTEGER, name TEXT);
INSERT INTO items SELECT value, value * 7919 % 101, printf('item %x of %d', value * 31, value % 13)
FROM generate_series(1, 100000);
CREATE INDEX by_name ON items(name);
SELECT kind, count(*), max(name), rank() OVER (ORDER BY sum(id)) FROM items GROUP BY kind;
SELECT count(*) FROM items a JOIN items b ON a.kind = b.id WHERE a.name LIKE '%a%1';
CREATE VIRTUAL TABLE words USING fts5(name);
INSERT INTO words SELECT name FROM items;
SELECT json_group_array(name) FROM words WHERE words MATCH 'abc*';
PRAGMA integrity_check;
