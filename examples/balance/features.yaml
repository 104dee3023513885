# The share of a household's income that is left over: one household in each of ten bands.
features:
  income: [{min: 1000, max: 100000}]
  expenditure: [{min: 1, max: 100000}]

constraints:
  - expenditure <= income

# A row has the first value whose condition holds.
scenarios:
  balance:
    under 10%: (income - expenditure) / income < 0.1
    under 20%: (income - expenditure) / income < 0.2
    under 30%: (income - expenditure) / income < 0.3
    under 40%: (income - expenditure) / income < 0.4
    under 50%: (income - expenditure) / income < 0.5
    under 60%: (income - expenditure) / income < 0.6
    under 70%: (income - expenditure) / income < 0.7
    under 80%: (income - expenditure) / income < 0.8
    under 90%: (income - expenditure) / income < 0.9
    90% or more: (income - expenditure) / income >= 0.9
