format: 1
scenario: "promotion-fails-on-duty"
about: "A master that failed to begin its next epoch forgot the checkpoints that it had yet to store."
seed: 2232775
cluster:
  controllers: 3
  replicas: 2
  config:
    allAckInSyncStateSet: true
    maxTransferBytesOnMessageInMemory: 1000
    reviveInterval: 3000
    messageDelayLevel: 1s 5s 1s 2s 7s 3s
    enablePopMessageThreshold: true
    popInflightMessageThreshold: 8
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 5/s, messages: 100, delay-level: 1}
consumers:
  orders-consumer: {topic: orders, takes: 20ms, kind: simple, fails: 30%, client: {popInvisibleTime: 5000}}
duration: 13s
steps:
  - {at: 7s, lose-reply: alter-sync-set}
  - {at: 8.024s, disk-error: broker-a-0, rate: 47%}
