format: 1
scenario: "afresh-then-flipped"
about: "A slave starts afresh at the last file, is elected, and loses that file to a flip."
seed: 11006360
cluster:
  controllers: 1
  replicas: 2
  config:
    inSyncReplicas: 2
    mappedFileSizeCommitLog: 20000
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    transactionCheckInterval: 3000
topics:
  alerts: {queues: 1}
producers:
  alerts-producer: {topic: alerts, rate: 1/2s, size: 1500B, messages: 100, transaction: {commit: 50%, rollback: 20%, unknown: 30%}}
consumers:
  alerts-consumer: {topic: alerts}
duration: 165s
steps:
  - {at: 30.7s, stop: broker-a.master, for: 127s}
  - {at: 101s, stop: broker-a.master, for: 61s}
  - {at: 134s, when: broker.changing-role, nth: 2, stop: broker-a.slave}
  - {at: 163s, flip-bit: broker-a.slave}
  - {at: 164s, stop: broker-a-1}
