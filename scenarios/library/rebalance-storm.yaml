about: Members keep coming and going, gracefully and not. Queues change hands; messages repeat, and none is lost.
cluster: {groups: 2}
topics:
  orders: {queues: 4}
producers:
  shop: {topic: orders, rate: 20/s}
consumers:
  billing: {topic: orders, count: 5, takes: 200ms}
duration: 60s
steps:
  - {at: 5s, stop: billing-0, for: 4s}
  - {at: 11s, kill: billing-1, for: 3s}
  - {at: 12s, kill: billing-2, for: 6s}
  - {at: 20s, pause: billing-3, for: 8s}
  - {at: 22s, stop: billing-4, for: 2s}
  - {at: 30s, lose-request: consumers-changed, count: 6}
  - {at: 31s, kill: billing-0, for: 1s}
  - {at: 40s, when: client.rebalancing, kill: billing-1, for: 5s}
  - {at: 41s, stop: billing-2, for: 3s}
require: [no-loss, safe-commits, progress]
expect:
  consumed: "=1200"
  duplicated: ">10"
