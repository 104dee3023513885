# The same features, under rules that make some combinations impossible.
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
  # Trade agreements
  - taxes.country_group = 'EEA' => declarations.country IN ('DE', 'SE')
  - declarations.country IN ('DE', 'SE') => taxes.country_group = 'EEA'
  - taxes.country_group = 'GSP' => declarations.country IN ('BR', 'IN')
  - declarations.currency = 'CNY' => declarations.country = 'CN'
  # Exports bear only the levy, and only wine and cars bear excise.
  - declarations.direction = 'E' => taxes.code = 'levy'
  - taxes.code = 'excise' => items.code IN ('22042100', '87038000')
  - customers.kind = 'private' => declarations.category IN ('full', 'simplified')
  - items.code = '87038000' => items.net_weight >= 1000
  - items.net_weight <= items.gross_weight

require:
  - {declarations.country: BR, items.net_weight: 0, declarations.category: correction}
