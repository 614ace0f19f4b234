format: 1
scenario: "wiped-master-serves-a-later-key"
about: "A wiped master is elected uncleanly and serves a later message of a key. The next master brings the earlier one back."
seed: 386715136842
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
    controllerHeartBeatTimeoutMills: 2500
    syncBrokerMetadataPeriod: 1000
topics:
  payments: {queues: 1}
  alerts: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, size: 1B, keys: 1}
  alerts-producer: {topic: alerts, count: 2, rate: 1/s}
consumers:
  payments-reader: {topic: payments, orderly: true, members: {0: {takes: 2s}}}
  alerts-consumer: {topic: alerts, fails: 10%, max-retries: 0}
duration: 126s
steps:
  - {at: 119s, when: broker.sent-back, kill: broker-a.master}
  - {at: 119s, wipe-disk: broker-a-0, for: 21ms}
  - {at: 120s, when: store.flushing, kill: broker-a.slave}
