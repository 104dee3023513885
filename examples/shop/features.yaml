features:
  customers:
    tier: [free, pro]
  orders:
    status: [new, paid, refunded]
    total: [0, {min: 0.01}]
constraints:
  - orders.status = 'refunded' => orders.total > 0
