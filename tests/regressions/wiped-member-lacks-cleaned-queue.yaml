format: 1
scenario: "wiped-member-lacks-cleaned-queue"
about: "A wiped member copied the log after cleanup had taken a queue, and as master moved an offset to 0."
seed: 5387864
cluster:
  controllers: 1
  replicas: 2
  config:
    flushDiskType: SYNC_FLUSH
    allAckInSyncStateSet: true
    mappedFileSizeCommitLog: 8192
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    cleanResourceInterval: 3000
    syncBrokerMetadataPeriod: 10000
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 1B, send: async, delay-level: 1, client: {pollNameServerInterval: 5000}}
consumers:
  orders-consumer: {topic: orders, fails: 30%, max-retries: 1}
duration: 91s
steps:
  - {at: 62.96s, wipe-disk: broker-a-0, for: 88ms}
  - {at: 63.128s, stop: broker-a.master, for: 8.743s}
  - {at: 64.788s, lose-reply: alter-sync-set, count: 2}
