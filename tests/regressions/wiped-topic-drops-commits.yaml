format: 1
scenario: "wiped-topic-drops-commits"
about: "No send created a topic again after a wiped disk, so its commits were dropped for good."
seed: 1001600533372
cluster:
  replicas: 2
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
topics:
  orders: {auto-create: true}
  payments: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/72s, messages: 1}
  payments-producer: {topic: payments, rate: 1/2s, messages: 100}
consumers:
  orders-consumer: {topic: orders, count: 2, shares-client: orders-producer}
duration: 91s
steps:
  - {at: 90s, wipe-disk: broker-a-0}
