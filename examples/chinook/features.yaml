# Chinook on SQLite and MySQL. postgres.yaml is the same model under that port's names.
features:
  Employee:
    Title: [Sales Support Agent, Sales Manager]
  Customer:
    Country: [Brazil, Canada, Germany, India]
    Company: [null, {not: null}]
  Invoice:
    count(InvoiceLine): [1, 3]
  InvoiceLine:
    Quantity: [1, {min: 2, max: 5}]
  Track:
    UnitPrice: [0.99, 1.99]
    Composer: [null, {not: null}]
  Genre:
    Name: [Rock, Jazz, Classical]

constraints:
  - Invoice.BillingCountry = Customer.Country
  - InvoiceLine.UnitPrice = Track.UnitPrice
  - Invoice.Total = sum(InvoiceLine.UnitPrice * InvoiceLine.Quantity)
  - Genre.Name = 'Classical' => Track.Composer IS NOT NULL
