# Nine features with 9, 5, 5, 4, 4, 4, 4, 2 and 2 values: 659 pairs, which 45 records cover.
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
