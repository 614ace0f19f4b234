format: 1
scenario: "queue-begun-again-on-master"
about: "A master begins a cleaned queue at 0, and its slave knows the old end."
seed: 32038539
cluster:
  controllers: 1
  replicas: 3
  config:
    allAckInSyncStateSet: true
    controllerHeartBeatTimeoutMills: 4000
    mappedFileSizeCommitLog: 32768
    mappedFileSizeConsumeQueue: 2000
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    transactionCheckInterval: 10000
topics:
  orders: {queues: 4}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/4s, messages: 100, transaction: {commit: 80%, rollback: 20%, unknown: 0%}, client: {pollNameServerInterval: 10000}}
consumers:
  orders-consumer: {topic: orders, count: 3, kind: simple, client: {pollNameServerInterval: 5000, popInvisibleTime: 10000}}
duration: 160s
steps:
  - {at: 122s, when: store.dispatching, kill: broker-a-0, for: 1s}
  - {at: 147.4s, power-loss: broker-a.master}
  - {at: 152.6s, wipe-disk: broker-a.master, for: 33ms}
  - {at: 159s, wipe-disk: broker-a.master}
