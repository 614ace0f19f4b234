format: 1
scenario: "commit-awaits-connection"
about: "A commit waited for its connection until the member had taken the queue afresh."
seed: 2103478
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 30, client: {pollNameServerInterval: 10000}}
consumers:
  orders-consumer: {topic: orders, count: 2, client: {pollNameServerInterval: 5000}}
duration: 17s
steps:
  - {at: 4s, stop: broker-a-0, for: 11s}
  - {at: 13.6s, kill: broker-a-1}
  - {at: 14s, power-loss: broker-a.master}
