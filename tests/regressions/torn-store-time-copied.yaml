format: 1
scenario: "torn-store-time-copied"
about: "A slave copied a record whose store time a power loss had torn."
seed: 1001600499057
cluster:
  controllers: 3
  replicas: 2
  config:
    allAckInSyncStateSet: true
    minInSyncReplicas: 2
    mappedFileSizeCommitLog: 32768
    flushCommitLogLeastPages: 50
    waitTimeMillsInSendQueue: 2000
    syncControllerMetadataPeriod: 2000
    transactionCheckInterval: 200
topics:
  orders: {queues: 1}
  payments: {queues: 1}
  alerts: {queues: 3}
producers:
  orders-sender: {topic: orders, rate: 8/s}
  payments-producer: {topic: payments, rate: 1/s, size: 64B, messages: 30, transaction: {commit: 0%, rollback: 0%, unknown: 100%, checker: silent}, client: {pollNameServerInterval: 5000}}
  alerts-producer: {topic: alerts, count: 2, rate: 2/s, size: 1B, messages: 30}
consumers:
  orders-consumer: {topic: orders, kind: simple, fails: 30%, client: {popInvisibleTime: 10000}}
  payments-consumer: {topic: payments, kind: pull, client: {pollNameServerInterval: 2000}}
duration: 16s
steps:
  - {at: 100ms, power-loss: controller.follower, for: 3s}
  - {at: 300ms, slow-disk: broker-a.master, by: 10ms}
  - {at: 5s, power-loss: broker-a.slave}
  - {at: 14.194s, power-loss: broker-a.master}
