-- DDL that runs inside procedures and prepared statements.
CREATE TABLE pier (id int PRIMARY KEY, planks int, UNIQUE KEY by_planks (planks));

DELIMITER //
CREATE PROCEDURE widen_pier() COMMENT 'run twice'
body: BEGIN
  DECLARE n int DEFAULT 0;
  IF EXISTS (SELECT 1 FROM information_schema.columns
      WHERE table_schema = DATABASE() AND table_name = 'pier' AND column_name = 'rails') THEN
    ALTER TABLE pier DROP COLUMN planks;
  ELSEIF EXISTS (SELECT 1 FROM information_schema.statistics
      WHERE table_schema = DATABASE() AND table_name = 'pier' AND index_name = 'by_planks') THEN
    ALTER TABLE pier DROP INDEX by_planks;
  ELSE
    ALTER TABLE pier ADD width int NOT NULL;
  END IF;
  WHILE n < 2 DO
    SET n = n + 1;
  END WHILE;
END body//
CREATE PROCEDURE upgrade_pier() BEGIN CALL widen_pier(); CALL widen_pier; END//
DELIMITER ;
CALL upgrade_pier();

SET @change = IF(1, 'ALTER TABLE pier ADD wood varchar(9) DEFAULT \'oak\'', 'SELECT 1');
PREPARE step FROM @change;
EXECUTE step;
SELECT IF(1, "ALTER TABLE pier ADD lit bool", 'SELECT 1') INTO @change;
PREPARE step FROM @change;
EXECUTE step;
