-- A small order book, in SQL that SQLite, MySQL and PostgreSQL all accept.

CREATE TABLE addresses (
    id      INTEGER NOT NULL PRIMARY KEY,
    city    VARCHAR(60) NOT NULL,
    country CHAR(2) NOT NULL
);

CREATE TABLE staff (
    id         INTEGER NOT NULL PRIMARY KEY,
    manager_id INTEGER,
    name       VARCHAR(80) NOT NULL,
    title      VARCHAR(20) NOT NULL,
    salary     INTEGER NOT NULL CHECK (salary > 0),
    FOREIGN KEY (manager_id) REFERENCES staff (id)
);

CREATE TABLE customers (
    id        INTEGER NOT NULL PRIMARY KEY,
    email     VARCHAR(120) NOT NULL UNIQUE,
    tier      VARCHAR(10) NOT NULL,
    joined_on DATE NOT NULL
);

CREATE TABLE orders (
    id          INTEGER NOT NULL PRIMARY KEY,
    customer_id INTEGER NOT NULL,
    seller_id   INTEGER NOT NULL,
    billing_id  INTEGER NOT NULL,
    shipping_id INTEGER NOT NULL,
    ordered_on  DATE NOT NULL,
    shipped_on  DATE NOT NULL,
    total       DECIMAL(10, 2) NOT NULL,
    FOREIGN KEY (customer_id) REFERENCES customers (id),
    FOREIGN KEY (seller_id) REFERENCES staff (id),
    FOREIGN KEY (billing_id) REFERENCES addresses (id),
    FOREIGN KEY (shipping_id) REFERENCES addresses (id)
);

CREATE TABLE order_lines (
    id       INTEGER NOT NULL PRIMARY KEY,
    order_id INTEGER NOT NULL,
    price    DECIMAL(6, 2) NOT NULL CHECK (price > 0),
    quantity INTEGER NOT NULL CHECK (quantity BETWEEN 1 AND 20),
    FOREIGN KEY (order_id) REFERENCES orders (id)
);
