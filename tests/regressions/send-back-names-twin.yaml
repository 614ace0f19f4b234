format: 1
scenario: "send-back-names-twin"
about: "Two masters fired one retry, and its send-back went to the one that had not served it."
seed: 5180758
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
    mappedFileSizeConsumeQueue: 40
    maxTransferCountOnMessageInMemory: 1
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 9/s, client: {pollNameServerInterval: 10000}}
consumers:
  orders-consumer: {topic: orders, count: 2, fails: 10%, client: {pollNameServerInterval: 10000, heartbeatBrokerInterval: 10000}}
duration: 15s
steps:
  - {at: 364ms, kill: broker-a.master, for: 2.07s}
  - {at: 1.461s, power-loss: broker-a.master, for: 1.4s}
  - {at: 2s, lose-request: replica-info, count: 6}
