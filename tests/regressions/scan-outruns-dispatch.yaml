format: 1
scenario: "scan-outruns-dispatch"
about: "A scan checked halves whose outcomes were in the log, but not yet in their queue."
seed: 3007095
cluster:
  config:
    mappedFileSizeConsumeQueue: 40
    flushConsumeQueueThoroughInterval: 0
    transactionCheckInterval: 30
    transactionCheckMax: 38
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 6/s, messages: 60, transaction: {commit: 70%, rollback: 0%, unknown: 30%, immunity: 1s}}
consumers:
  orders-consumer: {topic: orders}
duration: 10s
steps:
  - {at: 6.4s, kill: broker-a-0, for: 89ms}
