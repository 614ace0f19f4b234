format: 1
scenario: "send-back-to-passing-master"
about: "A send-back went to a master that was soon replaced by the one that had served the message."
seed: 5255831
cluster:
  controllers: 1
  groups: 2
  replicas: 2
  config:
    inSyncReplicas: 2
    enableElectUncleanMaster: true
topics:
  payments: {queues: 2}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 30}
consumers:
  payments-consumer: {topic: payments, takes: 1s, fails: 100%, client: {pollNameServerInterval: 5000}}
duration: 26s
steps:
  - {at: 10.063s, lose-reply: alter-sync-set, count: 8}
  - {at: 20.463s, lose-reply: replica-info, count: 8}
