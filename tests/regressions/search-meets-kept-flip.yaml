format: 1
scenario: "search-meets-kept-flip"
about: "A search by time meets a flipped record that only the old master had deleted."
seed: 10777802
cluster:
  nameservers: 2
  controllers: 5
  replicas: 3
  config:
    flushDiskType: SYNC_FLUSH
    mappedFileSizeCommitLog: 4096
    fileReservedTime: 0
    deleteWhen: 00
    cleanResourceInterval: 500
    deleteFileBatchMax: 3
    haTransferBatchSize: 100
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 3/s, size: 1500B, keys: 7}
consumers:
  orders-consumer: {topic: orders, count: 2}
duration: 76s
steps:
  - {at: 60.032s, flip-bit: broker-a.slave}
  - {at: 63.35s, stop: broker-a.slave, for: 1s}
  - {at: 64s, lose-request: replica-info, count: 4}
  - {at: 65.337s, stop: broker-a.slave}
