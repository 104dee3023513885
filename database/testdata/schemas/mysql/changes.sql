DROP DATABASE IF EXISTS shop;
CREATE DATABASE shop;
USE shop
SET AUTOCOMMIT = 0;
# A reference to a table that comes later.
CREATE TABLE shop.orders (
  id SERIAL,
  shop_id int unsigned,
  state enum('new', 'it''s paid') CHARACTER SET latin1 NOT NULL DEFAULT 'new',
  flags set('a', 'b'), paid bool DEFAULT FALSE, stars tinyint(1) DEFAULT 3, bits bit(3) DEFAULT b'101',
  total decimal(8, 2) unsigned DEFAULT -0.0, ratio float(5, 2), wide float(30), born year,
  code varchar(20) BINARY, raw varbinary(9), note text COLLATE utf8mb4_0900_ai_ci, doc json, spot point /*M! REF_SYSTEM_ID=4326 */ /*!80003 SRID 4326 */,
  seen timestamp(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
  doubled int AS (stars * 2) STORED,
  UNIQUE (code), UNIQUE (code, born), UNIQUE KEY (note(10)) USING BTREE COMMENT 'a; prefix', KEY (born),
  FOREIGN KEY (shop_id) REFERENCES shop (id) ON DELETE SET NULL,
  CONSTRAINT sane CHECK (IF(paid, total > 0, total IS NULL) AND code REGEXP '^[a-z]' AND born NOT BETWEEN 1950 AND 1960)
) ENGINE = InnoDB AUTO_INCREMENT = 7 DEFAULT CHARSET = utf8mb4;
CREATE TABLE shop (id int unsigned NOT NULL AUTO_INCREMENT PRIMARY KEY, name national varchar(9), old int, UNIQUE (name, old));
INSERT INTO shop.shop (name) VALUES ('a\'b'), ("c;d");
INSERT IGNORE INTO shop SET id = 2, name = 'again';
ALTER TABLE orders DROP INDEX code_2, DROP FOREIGN KEY orders_ibfk_1, ADD COLUMN early int FIRST, ALGORITHM = COPY;
ALTER TABLE orders ADD CONSTRAINT to_shop FOREIGN KEY (shop_id) REFERENCES shop.shop (id), ALTER stars SET DEFAULT 4;
ALTER TABLE shop DROP INDEX name, DROP old, CHANGE name title varchar(30) NOT NULL, ADD (city char(5), zip int);
ALTER TABLE shop MODIFY zip mediumint AFTER id, CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin;
CREATE TABLE archive LIKE shop;
CREATE UNIQUE INDEX by_title ON archive (title DESC);
RENAME TABLE archive TO swap, swap TO history;
CREATE VIEW titles AS SELECT shop.title FROM shop.shop;
CREATE TABLE readings (day date NOT NULL) ENGINE InnoDB
/*!50100 PARTITION BY RANGE (year(day)) (PARTITION a VALUES LESS THAN (2000), PARTITION b VALUES LESS THAN (2010)) */;
ALTER TABLE readings ADD PARTITION (PARTITION c VALUES LESS THAN (2020));
CREATE TABLE cache (k int) ENGINE = MyISAM;

SET @add = (SELECT IF((SELECT count(*) FROM information_schema.columns
  WHERE table_schema = DATABASE() AND table_name = 'cache' AND column_name = 'v') > 0, 'SELECT 1', 'ALTER TABLE cache ADD v text'));
PREPARE conditional FROM @add;
EXECUTE conditional;
DEALLOCATE PREPARE conditional;

DELIMITER $$
/*!50003 CREATE*/ /*!50017 DEFINER=`nobody`@`%`*/ /*!50003 TRIGGER kept AFTER INSERT ON shop FOR EACH ROW BEGIN
  INSERT INTO shop.history (title) VALUES (NEW.title);
END */$$
DELIMITER ;
CREATE TRIGGER plain BEFORE UPDATE ON shop FOR EACH ROW
BEGIN
  IF NEW.zip < 0 THEN SET NEW.zip = IF(OLD.zip, 1, 0); END IF;
  BEGIN SET NEW.city = CASE WHEN NEW.zip = 1 THEN 'a''b' END; END;
END;
CREATE TABLE elsewhere.other (id int);
GRANT ALL ON shop.* TO nobody;
COMMIT;
