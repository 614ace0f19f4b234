format: 1
scenario: "deposed-master-keeps-a-lowered-offset"
about: "A deposed master that had started afresh moves an offset back to 0, takes that commit, and is elected again."
seed: 40251020
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
    mappedFileSizeCommitLog: 8192
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    syncBrokerMetadataPeriod: 10000
topics:
  payments: {queues: 4}
producers:
  payments-producer: {topic: payments, rate: 1/s, batch: 3}
consumers:
  payments-consumer: {topic: payments, fails: 10%, client: {pollNameServerInterval: 5000, pullTimeDelayMillsWhenException: 300}}
duration: 124s
steps:
  - {at: 60s, lose-reply: alter-sync-set, count: 5}
  - {at: 94s, reset-connections: broker-a.master}
  - {at: 103.4s, slow-disk: broker-a-0, by: 173ms}
  - {at: 103.8s, lose-reply: replica-info, count: 4}
  - {at: 121.2s, reset-connections: broker-a.master}
  - {at: 122.2s, reset-connections: broker-a.master}
