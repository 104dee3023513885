# Train fares on a line of 57 stations: every journey in one direction, 1,596 in all.
features:
  start: [{each: 1..56}]
  arrival: [{each: 2..57}]

constraints:
  - start < arrival
