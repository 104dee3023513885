-- Customs declarations, for MySQL and MariaDB. Four tables in a chain:
-- customers <- declarations <- items <- taxes

CREATE TABLE customers (
    id         INTEGER NOT NULL AUTO_INCREMENT PRIMARY KEY,
    kind       ENUM('business', 'private') NOT NULL,
    name       VARCHAR(80) NOT NULL,
    email      VARCHAR(120) NOT NULL UNIQUE,
    phone      VARCHAR(24),
    created_at DATETIME NOT NULL
) ENGINE = InnoDB;

CREATE TABLE declarations (
    id            INTEGER NOT NULL AUTO_INCREMENT PRIMARY KEY,
    customer_id   INTEGER NOT NULL,
    category      ENUM('full', 'simplified', 'provisional', 'transit', 'correction') NOT NULL,
    direction     CHAR(1) NOT NULL CHECK (direction IN ('I', 'E')),
    country       CHAR(2) NOT NULL,
    currency      CHAR(3) NOT NULL,
    declared_on   DATE NOT NULL,
    cleared_on    DATE,
    amount        DECIMAL(12, 2) NOT NULL CHECK (amount >= 0),
    exchange_rate DECIMAL(8, 4) NOT NULL CHECK (exchange_rate > 0),
    CHECK (cleared_on >= declared_on),
    FOREIGN KEY (customer_id) REFERENCES customers (id)
) ENGINE = InnoDB;

CREATE TABLE items (
    id                INTEGER NOT NULL AUTO_INCREMENT PRIMARY KEY,
    declaration_id    INTEGER NOT NULL,
    code              CHAR(8) NOT NULL,
    description       VARCHAR(200),
    quantity          INTEGER NOT NULL CHECK (quantity > 0),
    net_weight        INTEGER NOT NULL CHECK (net_weight >= 0),
    gross_weight      INTEGER NOT NULL CHECK (gross_weight >= 0),
    statistical_value DECIMAL(12, 2) NOT NULL CHECK (statistical_value >= 0),
    FOREIGN KEY (declaration_id) REFERENCES declarations (id)
) ENGINE = InnoDB;

CREATE TABLE taxes (
    id            INTEGER NOT NULL AUTO_INCREMENT PRIMARY KEY,
    item_id       INTEGER NOT NULL,
    code          ENUM('duty', 'vat', 'excise', 'levy') NOT NULL,
    country_group VARCHAR(8) NOT NULL,
    rate          DECIMAL(5, 4) NOT NULL CHECK (rate BETWEEN 0 AND 1),
    amount        DECIMAL(12, 2) NOT NULL CHECK (amount >= 0),
    note          VARCHAR(200),
    UNIQUE (item_id, code),
    FOREIGN KEY (item_id) REFERENCES items (id)
) ENGINE = InnoDB;
