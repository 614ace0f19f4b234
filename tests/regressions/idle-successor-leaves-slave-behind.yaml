format: 1
scenario: "idle-successor-leaves-slave-behind"
about: "The run ended before a slave had heard of a new master, which had appended nothing."
seed: 1001601253157
cluster:
  controllers: 1
  replicas: 3
  config:
    allAckInSyncStateSet: true
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 1}
consumers: {}
duration: 15s
steps:
  - {at: 700ms, slow-disk: broker-a-2, by: 500ms}
  - {at: 1.3s, kill: broker-a.master}
  - {at: 3s, kill: broker-a.master, for: 600ms}
  - {at: 3.7s, lose-reply: replica-info, count: 2}
  - {at: 5s, power-loss: broker-a-2}
  - {at: 8.18s, kill: broker-a.master, for: 875ms}
