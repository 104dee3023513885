-- DDL that runs inside functions and blocks.
CREATE TABLE pier (id int PRIMARY KEY, name text);

CREATE FUNCTION widen_pier() RETURNS void AS $$
BEGIN
  IF EXISTS (SELECT FROM pg_constraint WHERE conname = 'pier_of_old') THEN
    ALTER TABLE pier DROP name;
  END IF;
  BEGIN
    ALTER TABLE pier ADD width int NOT NULL;
  EXCEPTION WHEN duplicate_column THEN
    ALTER TABLE pier DROP width;
  END;
  ALTER TABLE pier ADD lit boolean;
END $$ LANGUAGE plpgsql;
SELECT widen_pier();

CREATE UNIQUE INDEX ON pier (lower(name)) INCLUDE (id);
DROP INDEX pier_lower_id_idx;

-- The policy is left out with its role.
CREATE POLICY anglers ON pier TO angler USING (true);
DROP POLICY anglers ON pier;

CREATE SCHEMA harbour;
SET search_path = harbour;
CREATE FUNCTION padded(text) RETURNS boolean AS 'SELECT btrim($1) <> $1' LANGUAGE sql;
CREATE FUNCTION tidy(text) RETURNS boolean AS 'SELECT NOT padded($1)' LANGUAGE sql SET search_path = harbour;
CREATE TABLE berth (name text CHECK (tidy(name)));
RESET search_path;
