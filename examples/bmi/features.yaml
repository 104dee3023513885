# Body mass index: one person in each of five bands. Stature is in cm, weight in kg.
features:
  stature: [{min: 140, max: 220}]
  weight: [{min: 35, max: 150}]

constraints:
  - weight > 0.63 * stature - 66.15

# A row has the first value whose condition holds.
scenarios:
  band:
    underweight: weight * 10000 / (stature * stature) < 18.5
    normal: weight * 10000 / (stature * stature) < 23
    overweight: weight * 10000 / (stature * stature) < 25
    obese: weight * 10000 / (stature * stature) < 30
    severely obese: weight * 10000 / (stature * stature) >= 30
