format: 1
scenario: "checkpoint-of-a-queue-that-began-again"
about: "A retry queue begins again at 0 on a new master, and an old checkpoint revives the message that now has its offset."
seed: 369348968254
cluster:
  controllers: 1
  replicas: 2
  config:
    flushDiskType: SYNC_FLUSH
    controllerHeartBeatTimeoutMills: 2500
    mappedFileSizeCommitLog: 4096
    fileReservedTime: 0
    deleteWhen: 00
    deleteFileBatchMax: 100
    maxTransferBytesOnMessageInMemory: 1000
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, count: 2, rate: 1/s, size: 64B, messages: 100, client: {pollNameServerInterval: 2000}}
consumers:
  payments-consumer: {topic: payments, takes: 1s, kind: simple, client: {pollNameServerInterval: 2000, pullTimeDelayMillsWhenException: 1000, popInvisibleTime: 5000}}
duration: 92s
steps:
  - {at: 64s, when: store.dispatching, power-loss: broker-a.master, for: 2.5s}
  - {at: 76.5s, power-loss: broker-a.master, for: 2s}
  - {at: 78s, when: broker.pop-answering, kill: broker-a-0}
  - {at: 78.4s, kill: broker-a-0, for: 2s}
  - {at: 83s, slow-disk: broker-a.master, by: 500ms}
  - {at: 83.2s, power-loss: broker-a.master, for: 100ms}
