format: 1
scenario: "torn-copy-on-slave"
about: "A slave copied a torn record, and the model did not see that it had it."
seed: 2328569
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
    checkCRCOnRecover: false
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 1500B, messages: 30}
consumers:
  orders-reader: {topic: orders}
duration: 19s
steps:
  - {at: 1s, slow-link: [broker-a-0, broker-a-1], by: 400ms}
  - {at: 17s, power-loss: broker-a.master, for: 100ms}
  - {at: 18s, power-loss: broker-a.master}
