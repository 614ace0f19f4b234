format: 1
scenario: "twin-attempts-on-two-masters"
about: "Two attempts of a send get one offset from two masters. The acknowledged one has its copies, and an unclean election keeps the other."
seed: 852289966135
cluster:
  controllers: 3
  replicas: 3
  config:
    inSyncReplicas: 2
    enableElectUncleanMaster: true
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 30, client: {pollNameServerInterval: 2000}}
consumers: {}
duration: 12s
steps:
  - {at: 0s, lose-reply: alter-sync-set, count: 3}
  - {at: 6.9s, lose-reply: replica-info, count: 5}
