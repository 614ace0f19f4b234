format: 1
scenario: "wiped-passing-master-moves-offset"
about: "A wiped member was master for a second, without a queue that cleanup had taken."
seed: 5423721
cluster:
  controllers: 1
  replicas: 3
  config:
    allAckInSyncStateSet: true
    mappedFileSizeCommitLog: 20000
    fileReservedTime: 0
    deleteWhen: 00
    syncBrokerMetadataPeriod: 1000
topics:
  payments: {queues: 3}
  alerts: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/3s, batch: 6}
  alerts-producer: {topic: alerts, rate: 2/s, size: 1B, send: async, keys: 7, delay: 7s}
consumers:
  payments-reader: {topic: payments, count: 2, fails: 10%, max-retries: 1, client: {pollNameServerInterval: 2000}}
duration: 146s
steps:
  - {at: 66.453s, lose-reply: alter-sync-set, count: 5}
  - {at: 83.661s, when: store.truncating, wipe-disk: broker-a-1, for: 26ms}
  - {at: 83.682s, lose-reply: consumer-list, count: 7}
  - {at: 93.886s, power-loss: broker-a.slave, for: 1.603s}
  - {at: 138.793s, power-loss: broker-a.master, for: 360ms}
  - {at: 144.387s, when: store.dispatching, kill: broker-a.master, for: 68ms}
