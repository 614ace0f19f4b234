format: 1
scenario: "flipped-copy-beside-a-torn-one"
about: "A retried send has two copies. A power loss tears one, and the one that is delivered has a flipped body."
seed: 40427567
cluster:
  controllers: 1
  replicas: 2
  config:
    allAckInSyncStateSet: true
    mappedFileSizeCommitLog: 4096
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 3/s, messages: 30}
consumers:
  orders-consumer: {topic: orders}
duration: 8s
final-heal: quorum
steps:
  - {at: 1.8s, partition: [[broker-a-1, orders-consumer-0], [broker-a.master]], one-way: true}
  - {at: 5s, power-loss: broker-a-1, for: 1s}
  - {at: 7s, flip-bit: broker-a.slave}
