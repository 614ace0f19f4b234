format: 1
scenario: "retry-at-acknowledged-offset"
about: "The model took a retry for the timer message that an acknowledgement named."
seed: 10451
cluster:
  replicas: 2
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/4s, messages: 1, delay: 50ms}
consumers:
  orders-consumer: {topic: orders, fails: 100%}
duration: 4s
steps:
  - {at: 1s, slow-disk: broker-a-1, by: 200ms}
