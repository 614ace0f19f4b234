about: Two groups fail every message, one concurrent and one orderly. Each retries three times, and then dead-letters it.
topics:
  orders: {queues: 2}
producers:
  shop: {topic: orders, rate: 1/s, messages: 10}
consumers:
  billing: {topic: orders, fails: 100%, max-retries: 3}
  ledger: {topic: orders, fails: 100%, max-retries: 3, orderly: true}
duration: 15s
require: [no-loss, bounded-retries, progress]
expect:
  consumed: "=0"
  dead_lettered: "=20"
  probe.broker.retry-scheduled: "=30"
