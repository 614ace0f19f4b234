format: 1
scenario: "overtaken-on-lost-branch"
about: "An unclean master served a key's later message, and the earlier one came back with the next master."
seed: 28774
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 2/s, messages: 100, keys: 1, client: {pollNameServerInterval: 2000}}
consumers:
  orders-consumer: {topic: orders, orderly: true, shares-client: orders-producer}
duration: 18s
steps:
  - {at: 0s, slow-link: [orders-producer-0, broker-a.slave], by: 1s, for: 16s}
  - {at: 3s, slow-link: [broker-a-0, broker-a-1], by: 1s}
  - {at: 3s, kill: broker-a.master, for: 77ms}
  - {at: 5s, kill: orders-producer-0, for: 300ms}
  - {at: 12s, kill: broker-a.master, for: 95ms}
  - {at: 15.7s, kill: broker-a-0, for: 200ms}
  - {at: 17s, kill: broker-a.master}
