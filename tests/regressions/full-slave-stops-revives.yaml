format: 1
scenario: "full-slave-stops-revives"
about: "A slave's disk filled after the last probe, so its master had too few in sync to revive a popped message."
seed: 11089561
cluster:
  controllers: 1
  replicas: 2
  disk: 512KiB
  config:
    minInSyncReplicas: 2
topics:
  orders: {queues: 1}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 10, delay: 50ms}
  payments-producer: {topic: payments, count: 2, rate: 1/s, size: 1500B, messages: 100}
consumers:
  payments-consumer: {topic: payments, kind: simple, fails: 30%}
duration: 51s
steps:
  - {at: 9s, stop: broker-a.master, for: 900ms}
