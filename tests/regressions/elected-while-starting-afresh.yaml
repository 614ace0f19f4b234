format: 1
scenario: "elected-while-starting-afresh"
about: "A member that cleanup had left behind was emptying its log as it was elected."
seed: 1001605138619
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
    mappedFileSizeCommitLog: 4096
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    timerPrecisionMs: 200
topics:
  payments: {queues: 1}
  alerts: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 1}
  alerts-producer: {topic: alerts, rate: 1/s, size: 1B, messages: 100, delay: 2s}
consumers: {}
duration: 96s
steps:
  - {at: 64.7s, reset-connections: broker-a-0}
  - {at: 73s, lose-reply: replica-info}
  - {at: 73s, lose-reply: alter-sync-set}
  - {at: 75s, lose-reply: replica-info, count: 6}
