.mode csv
PRAGMA foreign_keys = OFF;
BEGIN;
ATTACH 'elsewhere.db' AS elsewhere;
CREATE TABLE elsewhere.other (id);
CREATE TABLE [kinds] (id INTEGER PRIMARY KEY AUTOINCREMENT, "name" TEXT COLLATE NOCASE UNIQUE, old, CHECK (name <> "none"));
CREATE TABLE sqlite_sequence(name,seq);
CREATE TABLE things (id uuid PRIMARY KEY, kind_id INT REFERENCES Kinds, "begin" DATETIME, "end" DATETIME, size DECIMAL(5,2)) WITHOUT ROWID;
INSERT INTO kinds (name) VALUES ('a'), ('b'), ('c');
INSERT OR IGNORE INTO kinds (name) VALUES ('A');
DELETE FROM kinds WHERE id = 2;

CREATE TABLE new_kinds (id INTEGER PRIMARY KEY, name TEXT NOT NULL, upper_name TEXT AS (upper(name))) STRICT;
INSERT INTO new_kinds SELECT id, name FROM kinds;
DROP TABLE kinds;
ALTER TABLE new_kinds RENAME TO kinds;
ALTER TABLE kinds RENAME COLUMN name TO title;
ALTER TABLE things ADD COLUMN done BOOLEAN NOT NULL DEFAULT false CHECK (done IN (0, 1));
ALTER TABLE things DROP COLUMN size;
CREATE UNIQUE INDEX one_open ON things (kind_id) WHERE NOT done;
CREATE UNIQUE INDEX gone ON kinds (lower(title));
DROP INDEX gone;

CREATE VIRTUAL TABLE search USING fts4(title);
CREATE TABLE IF NOT EXISTS 'search_content'(docid INTEGER PRIMARY KEY, 'c0title');
CREATE TABLE "search_config" (key TEXT);
CREATE TRIGGER closed AFTER UPDATE OF begin ON things BEGIN
  UPDATE things SET end = CASE WHEN new.done THEN new.begin END;
  INSERT INTO search_config VALUES ('a;b');
END;
COMMIT;
