-- Customs declarations, for SQLite. Four tables in a chain:
-- customers <- declarations <- items <- taxes

CREATE TABLE customers (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    kind       TEXT NOT NULL CHECK (kind IN ('business', 'private')),
    name       VARCHAR(80) NOT NULL,
    email      VARCHAR(120) NOT NULL UNIQUE,
    phone      VARCHAR(24),
    created_at DATETIME NOT NULL
);

CREATE TABLE declarations (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    customer_id   INTEGER NOT NULL,
    category      TEXT NOT NULL CHECK (category IN ('full', 'simplified', 'provisional', 'transit', 'correction')),
    direction     CHAR(1) NOT NULL CHECK (direction IN ('I', 'E')),
    country       CHAR(2) NOT NULL,
    currency      CHAR(3) NOT NULL,
    declared_on   DATE NOT NULL,
    cleared_on    DATE,
    amount        DECIMAL(12, 2) NOT NULL CHECK (amount >= 0),
    exchange_rate DECIMAL(8, 4) NOT NULL CHECK (exchange_rate > 0),
    CHECK (cleared_on >= declared_on),
    FOREIGN KEY (customer_id) REFERENCES customers (id)
);

CREATE TABLE items (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    declaration_id    INTEGER NOT NULL,
    code              CHAR(8) NOT NULL,
    description       VARCHAR(200),
    quantity          INTEGER NOT NULL CHECK (quantity > 0),
    net_weight        INTEGER NOT NULL CHECK (net_weight >= 0),
    gross_weight      INTEGER NOT NULL CHECK (gross_weight >= 0),
    statistical_value DECIMAL(12, 2) NOT NULL CHECK (statistical_value >= 0),
    FOREIGN KEY (declaration_id) REFERENCES declarations (id)
);

CREATE TABLE taxes (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id       INTEGER NOT NULL,
    code          TEXT NOT NULL CHECK (code IN ('duty', 'vat', 'excise', 'levy')),
    country_group VARCHAR(8) NOT NULL,
    rate          DECIMAL(5, 4) NOT NULL CHECK (rate BETWEEN 0 AND 1),
    amount        DECIMAL(12, 2) NOT NULL CHECK (amount >= 0),
    note          VARCHAR(200),
    UNIQUE (item_id, code),
    FOREIGN KEY (item_id) REFERENCES items (id)
);
