format: 1
scenario: "send-back-takes-a-rival"
about: "A send-back retried another branch's record, and the message that was meant came back behind the group's offset."
seed: 31084702
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/3s, messages: 10, client: {pollNameServerInterval: 2000}}
consumers:
  orders-consumer: {topic: orders, fails: 100%, client: {pollNameServerInterval: 5000}}
duration: 21s
steps:
  - {at: 6.9s, kill: broker-a.master, for: 1s}
  - {at: 8s, slow-disk: broker-a.master, by: 400ms, for: 6s}
  - {at: 9s, kill: broker-a.master, for: 400ms}
  - {at: 9.4s, slow-disk: broker-a.master, by: 140ms}
  - {at: 14s, kill: broker-a-0}
  - {at: 16s, slow-disk: broker-a.master, by: 94ms}
  - {at: 19.8s, kill: broker-a.master}
