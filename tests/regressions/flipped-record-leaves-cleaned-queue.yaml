format: 1
scenario: "flipped-record-leaves-cleaned-queue"
about: "A flip took a queue's last record elsewhere, and cleanup then hid that from a look-up by time."
seed: 1001603567338
cluster:
  replicas: 2
  config:
    flushDiskType: SYNC_FLUSH
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
    mappedFileSizeCommitLog: 32768
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, count: 2, rate: 1/s, size: 1B, client: {retryTimesWhenSendFailed: 1}}
consumers: {}
duration: 106s
steps:
  - {at: 61.8s, stop: broker-a.slave}
  - {at: 104s, flip-bit: broker-a-0}
  - {at: 105s, stop: broker-a.master}
