format: 1
scenario: "progress-of-a-stale-master"
about: "A member copies timer progress from a master of another branch, and is elected."
seed: 41731021
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
    notifyBrokerRoleChanged: false
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 100, delay: 1s, client: {pollNameServerInterval: 10000}}
consumers:
  orders-consumer: {topic: orders}
duration: 44s
steps:
  - {at: 26.5s, stop: broker-a-1, for: 800ms}
  - {at: 33s, kill: broker-a-0, for: 1.589s}
  - {at: 34s, lose-reply: alter-sync-set}
  - {at: 37.7s, reset-connections: broker-a.master}
  - {at: 38s, kill: broker-a-0, for: 500ms}
  - {at: 39s, reset-connections: broker-a-0}
  - {at: 41.4s, kill: broker-a.master, for: 44ms}
  - {at: 43s, kill: broker-a-0}
