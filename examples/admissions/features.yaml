# A fail, a pass just short of a merit, and a merit.
features:
  maths: [49, 74, 76]
  physics: [49, 74, 76]
  chemistry: [49, 74, 76]
  biology: [49, 74, 76]
  computing: [49, 74, 76]
  history: [49, 74, 76]
  economics: [49, 74, 76]
  english: [49, 74, 76]
