CREATE TABLE customers (
  id      integer PRIMARY KEY,
  email   varchar(80) NOT NULL UNIQUE,
  tier    varchar(8) NOT NULL CHECK (tier IN ('free', 'pro'))
);

CREATE TABLE orders (
  id          integer PRIMARY KEY,
  customer_id integer NOT NULL REFERENCES customers (id),
  status      varchar(8) NOT NULL CHECK (status IN ('new', 'paid', 'refunded')),
  total       decimal(8, 2) NOT NULL CHECK (total >= 0),
  note        varchar(40)
);
