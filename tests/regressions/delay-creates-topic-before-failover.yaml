format: 1
scenario: "delay-creates-topic-before-failover"
about: "The model dated an auto-created topic by its first released delay, and not by the send."
seed: 5071699
cluster:
  controllers: 1
  replicas: 2
  config:
    notifyBrokerRoleChanged: false
    slaveReadEnable: true
topics:
  orders: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 3, delay-level: 1}
consumers:
  orders-consumer: {topic: orders, client: {pollNameServerInterval: 5000}}
duration: 9s
steps:
  - {at: 1.7s, kill: broker-a-0, for: 64ms}
  - {at: 7.6s, stop: orders-consumer-0}
