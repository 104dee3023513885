# Roles, counts, a scenario, a relation and a total, all combined pairwise.
features:
  customers:
    tier: [basic, gold]
    count(orders): [0, 1, 3]
  orders:
    count(order_lines): [1, 2]
  billing:
    country: [DE, US]
  shipping:
    country: [DE, US, JP]
  staff:
    title: [clerk, lead, director]
  manager:
    title: [lead, director]

roles:
  billing: orders.billing_id
  shipping: orders.shipping_id
  manager: staff.manager_id

scenarios:
  size:
    small: orders.total < 100
    large: orders.total >= 100

relations:
  days:
    holds: orders.ordered_on < orders.shipped_on
    distances: {start: 8, up: 8, down: 5, count: 4}

constraints:
  - orders.total = sum(order_lines.price * order_lines.quantity)
  - orders.ordered_on >= customers.joined_on
  - shipping.country = 'JP' => orders.total >= 100
  - staff.salary < manager.salary
  - staff.title = 'director' => manager.title = 'director'
