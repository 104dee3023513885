CREATE EXTENSION IF NOT EXISTS citext;
CREATE EXTENSION IF NOT EXISTS btree_gist;
CREATE SCHEMA "Sales" AUTHORIZATION nobody_here;
CREATE TYPE mood AS ENUM ('low', 'it''s high');
ALTER TYPE mood ADD VALUE 'even' AFTER 'low';
ALTER TYPE mood RENAME VALUE 'low' TO 'sunk';
ALTER TYPE mood RENAME TO spirit;
CREATE TYPE "Sales".pair AS (a int, b text);
ALTER TYPE "Sales".pair ADD ATTRIBUTE c spirit;
CREATE TYPE floatrange AS RANGE (subtype = float8);
CREATE DOMAIN positive AS numeric(6, 2) NOT NULL DEFAULT 1 CHECK (VALUE > 0);
CREATE DOMAIN small AS positive;
ALTER DOMAIN small ADD CHECK (VALUE < 10);
CREATE FUNCTION is_code(code text) RETURNS boolean IMMUTABLE LANGUAGE sql AS $$ SELECT code ~ '^[A-Z]+$' $$;
CREATE FUNCTION doubled(n int) RETURNS int IMMUTABLE STRICT RETURN n * 2;
CREATE FUNCTION tripled(n int) RETURNS int IMMUTABLE BEGIN ATOMIC SELECT CASE WHEN n > 0 THEN n * 3 END; END;
CREATE FUNCTION odd(n int) RETURNS boolean LANGUAGE plpgsql AS $f$ DECLARE r int := n % 2; BEGIN RETURN r = 1; END $f$;

CREATE TABLE "Sales"."Every Type" (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  a smallserial, b real, c float(40), d double precision, e money, f numeric(5), g char, h "char", i bpchar, j name,
  k bit, l bit varying(7), m time(3) with time zone, n timestamp(0), o interval day to second(2), p xml, q inet, r point,
  s int[][], t varchar(3) ARRAY[2], u spirit[], v "Sales".pair, w floatrange, x int4multirange, y small, z citext UNIQUE,
  code text CHECK (is_code(code)),
  n1 int CHECK (doubled(n1) < tripled(n1)),
  n2 int CHECK (odd(n2)),
  n3 int GENERATED ALWAYS AS (n1 + n2) STORED,
  during tstzrange,
  CHECK (code SIMILAR TO '(A|B)%' AND code NOT LIKE '%!_' ESCAPE '!'),
  CHECK (n1 BETWEEN SYMMETRIC 9 AND 1 OR n1 IS DISTINCT FROM n2),
  CHECK ((n1, n2) <> (0, 0)),
  CHECK (n2 = ANY ('{1,3,5}') AND num_nonnulls(b, c) <= 1),
  CHECK (n > timestamp '2000-01-01' + interval '1' day),
  EXCLUDE USING gist (n1 WITH =, during WITH &&) WHERE (code IS NOT NULL),
  UNIQUE NULLS NOT DISTINCT (n1, n2) DEFERRABLE
);
CREATE UNIQUE INDEX CONCURRENTLY ON "Sales"."Every Type" (lower(code)) INCLUDE (a) WHERE n1 > 0;
CREATE TABLE copied (LIKE "Sales"."Every Type" INCLUDING ALL, extra int);
CREATE TABLE bare (LIKE "Sales"."Every Type");
CREATE TABLE typed OF "Sales".pair (a NOT NULL);
