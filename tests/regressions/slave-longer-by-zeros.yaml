format: 1
scenario: "slave-longer-by-zeros"
about: "A slave's log ended with a segment's unused zeros, which cover what its master wrote there after a power loss."
seed: 31040453
cluster:
  groups: 2
  replicas: 2
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
    mappedFileSizeCommitLog: 20000
    flushIntervalCommitLog: 50
    flushCommitLogThoroughInterval: 1000
    haTransferBatchSize: 100
topics:
  orders: {queues: 2}
  payments: {queues: 1, type: fifo}
  alerts: {queues: 2}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/s, messages: 3, keys: 3}
  orders-sender: {topic: orders, rate: 3/s, size: 3000B, messages: 30, keys: 3}
  payments-producer: {topic: payments, rate: 7/s, messages: 100, keys: 1}
  alerts-producer: {topic: alerts, rate: 1/s, messages: 3}
consumers:
  orders-consumer: {topic: orders, count: 3, kind: simple, client: {popInvisibleTime: 10000}}
  payments-consumer: {topic: payments}
  alerts-consumer: {topic: alerts}
duration: 6s
steps:
  - {at: 4.2s, when: store.flushing, power-loss: broker-a-0}
