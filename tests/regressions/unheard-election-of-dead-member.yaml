format: 1
scenario: "unheard-election-of-dead-member"
about: "A controller elected a member that had just lost power, and no frame said so."
seed: 2193496
cluster:
  controllers: 1
  replicas: 3
  config:
    scanNotActiveBrokerInterval: 500
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/4s, messages: 1}
consumers: {}
duration: 15s
final-heal: quorum
steps:
  - {at: 1s, kill: broker-a.master}
  - {at: 3s, power-loss: broker-a.master}
  - {at: 4s, power-loss: broker-a.slave}
