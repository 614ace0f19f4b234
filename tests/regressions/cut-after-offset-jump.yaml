format: 1
scenario: "cut-after-offset-jump"
about: "A flipped offset began an expired queue afresh, and the next cut sent that queue back to 0."
seed: 2069824
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
    minInSyncReplicas: 2
    mappedFileSizeCommitLog: 8192
    mappedFileSizeConsumeQueue: 200
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    haTransferBatchSize: 500
    messageDelayLevel: 1s 2s 3s 4s 5s
topics:
  orders: {queues: 1}
  alerts: {queues: 2}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/14s, size: 1500B, messages: 10, delay: 500ms, client: {heartbeatBrokerInterval: 5000, compressMsgBodyOverHowmuch: 512}}
consumers:
  orders-consumer: {topic: orders, count: 3, takes: 200ms, kind: simple, fails: 30%, client: {popBatchNums: 1, popInvisibleTime: 10000}}
  orders-reader: {topic: orders, model: broadcasting}
duration: 77s
steps:
  - {at: 49s, slow-link: [broker-a.master, broker-a-1], by: 192ms}
  - {at: 60s, flip-bit: broker-a-0}
  - {at: 60s, flip-bit: broker-a-0}
  - {at: 60.866s, stop: broker-a-1, for: 1s}
  - {at: 61.2s, flip-bit: broker-a.master}
  - {at: 61.8s, flip-bit: broker-a-0}
  - {at: 63s, flip-bit: broker-a-0}
  - {at: 63s, stop: broker-a.master, for: 5s}
  - {at: 68s, flip-bit: broker-a.master}
  - {at: 69s, flip-bit: broker-a-0}
  - {at: 70s, stop: broker-a.master, for: 1s}
