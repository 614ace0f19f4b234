format: 1
scenario: "cleaned-then-afresh"
about: "A member cleans up, starts afresh and is elected, with no append in between."
seed: 43328245
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
    mappedFileSizeCommitLog: 20000
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    haTransferBatchSize: 100
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 100}
consumers:
  orders-consumer: {topic: orders, kind: simple, client: {popInvisibleTime: 10000}}
duration: 87s
steps:
  - {at: 6.8s, lose-reply: replica-info}
  - {at: 26s, when: broker.delivering-delayed, kill: broker-a-0}
  - {at: 27s, lose-request: alter-sync-set}
  - {at: 36s, slow-disk: broker-a-0, by: 500ms}
  - {at: 37s, kill: namesrv-0}
