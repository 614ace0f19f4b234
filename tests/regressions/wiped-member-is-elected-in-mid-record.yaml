format: 1
scenario: "wiped-member-is-elected-in-mid-record"
about: "A wiped member is elected under its old id, when it has copied back half of a record that it once wrote."
seed: 40273004
cluster:
  controllers: 1
  replicas: 2
  config:
    inSyncReplicas: 2
    mappedFileSizeCommitLog: 4096
    flushConsumeQueueThoroughInterval: 3000
    haSendHeartbeatInterval: 1000
    haTransferBatchSize: 100
    checkSyncStateSetPeriod: 2000
topics:
  orders: {queues: 1}
  payments: {queues: 2}
  alerts: {queues: 3}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/s, size: 1B, client: {pollNameServerInterval: 2000, retryTimesWhenSendFailed: 0}}
  payments-producer: {topic: payments, rate: 3/s, size: 1B, send: async, tags: ["Aa", "BB", "c"]}
  alerts-producer: {topic: alerts, rate: 3/s, size: 64B, client: {pollNameServerInterval: 5000, retryTimesWhenSendFailed: 0}}
consumers:
  orders-consumer: {topic: orders, takes: 1s, kind: simple, client: {popInvisibleTime: 5000}}
  payments-consumer: {topic: payments, from: last, kind: simple}
  alerts-consumer: {topic: alerts, count: 2, takes: 2ms, fails: 10%, max-retries: 3, client: {pollNameServerInterval: 2000, heartbeatBrokerInterval: 10000, allocateMessageQueueStrategy: AVG_BY_CIRCLE, pullTimeDelayMillsWhenException: 1000}}
duration: 45s
steps:
  - {at: 667ms, stop: orders-consumer-0, for: 77ms}
  - {at: 1.125s, when: store.checkpointing, kill: broker-a-1, for: 74ms}
  - {at: 1.523s, stop: orders-consumer-0, for: 908ms}
  - {at: 2.834s, stop: orders-consumer-0, for: 117ms}
  - {at: 5.139s, when: client.pop-acknowledging, nth: 6, stop: orders-consumer-0, for: 101ms}
  - {at: 5.23s, slow-disk: broker-a.master, by: 185ms, for: 15.54425s}
  - {at: 10.398s, kill: orders-consumer-0, for: 194ms}
  - {at: 13.022s, reset-connections: broker-a.master}
  - {at: 13.222s, kill: orders-consumer-0, for: 333ms}
  - {at: 13.441s, stop: broker-a-1, for: 739ms}
  - {at: 13.53s, lose-reply: alter-sync-set, count: 6}
  - {at: 21.642s, reset-connections: broker-a.master}
  - {at: 25.781s, slow-disk: broker-a.master, by: 924ms, for: 8.47025s}
  - {at: 28.683s, when: store.flushed, on: broker-a-1, stop: namesrv-0}
  - {at: 30.294s, stop: broker-a.master, for: 681ms}
  - {at: 31.645s, when: controller.elected, stop: controller.leader, for: 564ms}
  - {at: 34.92s, slow-disk: broker-a.slave, by: 788ms, for: 2.86025s}
  - {at: 40.003s, kill: broker-a.master, for: 1.547s}
  - {at: 43.572s, wipe-disk: broker-a.slave, for: 22ms}
