format: 1
scenario: "elected-while-copying-afresh"
about: "Cleanup leaves a slave no point to truncate at, and it is elected before it has copied the log again."
seed: 3021523
cluster:
  controllers: 1
  groups: 2
  replicas: 2
  config:
    allAckInSyncStateSet: true
    enableElectUncleanMaster: true
    mappedFileSizeCommitLog: 4096
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    cleanResourceInterval: 500
    haTransferBatchSize: 2000
topics:
  orders: {queues: 4}
  payments: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 100}
  payments-producer: {topic: payments, rate: 1/3s, messages: 1}
  payments-sender: {topic: payments, count: 2, rate: 1/3s, messages: 30}
consumers:
  orders-consumer: {topic: orders, fails: 30%}
duration: 99s
steps:
  - {at: 48s, slow-disk: broker-a.slave, by: 1s}
  - {at: 68s, kill: broker-a-0, for: 1s}
  - {at: 98s, kill: broker-a.master}
