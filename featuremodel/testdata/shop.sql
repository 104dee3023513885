CREATE TABLE countries (code CHAR(2) PRIMARY KEY NOT NULL, eu BOOLEAN NOT NULL);
INSERT INTO countries VALUES ('NO', 0), ('DE', 1);
CREATE TABLE addresses (
    id INTEGER PRIMARY KEY,
    country CHAR(2) NOT NULL REFERENCES countries (code),
    city TEXT NOT NULL
);
CREATE TABLE staff (
    id INTEGER PRIMARY KEY,
    boss_id INTEGER REFERENCES staff (id),
    title TEXT NOT NULL,
    salary INTEGER NOT NULL
);
CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    email TEXT UNIQUE,
    vip BOOLEAN NOT NULL,
    since DATE NOT NULL DEFAULT '2020-01-01',
    home CHAR(2) NOT NULL
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    billing_id INTEGER NOT NULL REFERENCES addresses (id),
    shipping_id INTEGER NOT NULL REFERENCES addresses (id),
    seller_id INTEGER REFERENCES staff (id),
    status TEXT NOT NULL CHECK (status IN ('new', 'paid', 'shipped')),
    placed_at DATETIME NOT NULL,
    due_at DATETIME NOT NULL,
    total DECIMAL(8, 2) NOT NULL
);
CREATE TABLE lines (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (id),
    quantity INTEGER NOT NULL CHECK (quantity BETWEEN 1 AND 99),
    price DECIMAL(6, 2) NOT NULL CHECK (price > 0),
    cost DECIMAL(8, 2) GENERATED ALWAYS AS (quantity * price)
);
CREATE TABLE payments (
    id INTEGER PRIMARY KEY,
    order_id INTEGER NOT NULL REFERENCES orders (id),
    method TEXT NOT NULL
);
CREATE TABLE notes (id INTEGER PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE schema_migrations (version INTEGER PRIMARY KEY, dirty BOOLEAN NOT NULL);
