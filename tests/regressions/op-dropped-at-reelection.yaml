format: 1
scenario: "op-dropped-at-reelection"
about: "A master that was elected again dropped the batch of ops that fell due meanwhile."
seed: 1001600283175
cluster:
  controllers: 1
  replicas: 2
  config:
    transactionOpBatchInterval: 200
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, count: 2, rate: 4/s, messages: 30}
  orders-sender: {topic: orders, rate: 1/s, messages: 30, transaction: {commit: 50%, rollback: 0%, unknown: 50%}}
consumers:
  orders-consumer: {topic: orders, count: 2, fails: 3%}
duration: 16s
steps:
  - {at: 1s, errand: request-reply}
  - {at: 3.873s, kill: broker-a-1, for: 12.08s}
  - {at: 11.5s, reset-connections: controller-0}
