format: 1
scenario: "half-reused-on-lost-branch"
about: "A commit for one branch's half ended another's, on the branch that was then given up."
seed: 5133759
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 2/s, messages: 100, transaction: {commit: 100%, rollback: 0%, unknown: 0%, takes: 2s}}
consumers: {}
duration: 33s
steps:
  - {at: 2s, slow-link: [broker-a-0, broker-a-1], by: 400ms}
  - {at: 29.9s, kill: broker-a.master}
  - {at: 32s, kill: broker-a.master}
