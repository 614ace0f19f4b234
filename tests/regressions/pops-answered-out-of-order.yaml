format: 1
scenario: "pops-answered-out-of-order"
about: "After a reset on a full disk, the second pop is answered before the first."
seed: 80653102
cluster:
  controllers: 1
  replicas: 2
  disk: 1MiB
  config:
    minInSyncReplicas: 2
    mappedFileSizeCommitLog: 20000
    mappedFileSizeConsumeQueue: 200
topics:
  orders: {queues: 2}
  payments: {queues: 1}
  alerts: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 6/s, size: 1B}
  payments-producer: {topic: payments, rate: 1/14s, messages: 1}
consumers:
  orders-consumer: {topic: orders, count: 2, kind: simple, client: {popInvisibleTime: 5000}}
  orders-reader: {topic: orders, count: 2, fails: 30%}
  payments-consumer: {topic: payments, count: 2}
duration: 49s
steps:
  - {at: 1.164s, stop: broker-a.slave, for: 6.963s}
  - {at: 48s, reset-offset: orders-consumer, to: 300ms}
