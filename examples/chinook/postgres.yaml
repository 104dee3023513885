# Chinook on PostgreSQL: features.yaml under that port's names.
features:
  employee:
    title: [Sales Support Agent, Sales Manager]
  customer:
    country: [Brazil, Canada, Germany, India]
    company: [null, {not: null}]
  invoice:
    count(invoice_line): [1, 3]
  invoice_line:
    quantity: [1, {min: 2, max: 5}]
  track:
    unit_price: [0.99, 1.99]
    composer: [null, {not: null}]
  genre:
    name: [Rock, Jazz, Classical]

constraints:
  - invoice.billing_country = customer.country
  - invoice_line.unit_price = track.unit_price
  - invoice.total = sum(invoice_line.unit_price * invoice_line.quantity)
  - genre.name = 'Classical' => track.composer IS NOT NULL
