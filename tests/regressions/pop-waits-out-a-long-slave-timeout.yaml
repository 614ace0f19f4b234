format: 1
scenario: "pop-waits-out-a-long-slave-timeout"
about: "A pop waited ten seconds for a slave, so its offset was saved that much later."
seed: 9021498
cluster:
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
    flushConsumerOffsetInterval: 30000
    slaveTimeout: 10000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/2s, messages: 10}
consumers:
  orders-consumer: {topic: orders, kind: simple, fails: 100%}
duration: 70s
steps:
  - {at: 69s, kill: broker-a.master}
