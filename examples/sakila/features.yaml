# One file for Sakila on SQLite, MySQL and PostgreSQL, and for Pagila.
features:
  film:
    rating: auto
    rental_rate: [0.99, 2.99, 4.99]
    length: [null, {min: 1, max: 59}, {min: 60, max: 185}]
  category:
    name: [Action, Comedy, Documentary]
  customer:
    email: [null, {not: null}]
  rental:
    return_date: [null, {not: null}]
  payment:
    amount: [0, {min: 0.01, max: 4.99}, {min: 5, max: 11.99}]

# A payment refers to the customer both directly and through its rental.
joins: [payment.rental_id, rental.customer_id]

constraints:
  - rental.return_date > rental.rental_date
  - payment.customer_id = rental.customer_id
  - film.rental_rate = 0.99 => payment.amount < 5
