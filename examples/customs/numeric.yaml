# The same features, with computed tax and ten rules about numbers and dates.
features:
  customers:
    kind: auto
  declarations:
    category: auto
    direction: auto
    country: [BR, CN, DE, GB, IN, JP, SE, TR, US]
    currency: [CNY, EUR, GBP, NOK, USD]
  items:
    code: ["04061000", "22042100", "61091000", "87038000"]  # cheese, wine, T-shirts, electric cars
    net_weight: [0, {min: 1, max: 99}, {min: 100, max: 999}, {min: 1000, max: 30000}]
  taxes:
    code: auto
    country_group: [EEA, FTA, GSP, other]

constraints:
  - taxes.amount = round(items.statistical_value * taxes.rate, 2)
  - taxes.code = 'vat' => taxes.rate IN (0.15, 0.25)
  - taxes.code = 'duty' AND taxes.country_group = 'EEA' => taxes.rate = 0
  - items.statistical_value <= declarations.amount * declarations.exchange_rate
  - declarations.currency = 'NOK' => declarations.exchange_rate = 1
  - declarations.category = 'simplified' => declarations.amount < 3000
  - items.net_weight <= items.gross_weight
  - items.gross_weight <= 2 * items.net_weight + 25
  - items.code = '87038000' => items.net_weight >= 1000 * items.quantity
  - declarations.cleared_on - declarations.declared_on <= 30
