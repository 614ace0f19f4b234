format: 1
scenario: "topic-lost-as-slave"
about: "A master made a topic, lost it as a slave, and was elected again."
seed: 103015
cluster:
  controllers: 1
  replicas: 2
  config:
    enablePropertyFilter: true
topics:
  orders: {auto-create: true}
producers:
  orders-producer: {topic: orders, rate: 1/5s, messages: 10}
consumers:
  orders-consumer: {topic: orders, sql: "TAGS IN ('Aa', 'c') OR n BETWEEN 10 AND 40", client: {heartbeatBrokerInterval: 5000}}
duration: 17s
steps:
  - {at: 3s, partition: [[broker-a.master], [controller-0]], for: 6s}
  - {at: 13s, when: client.rebalancing, stop: orders-consumer-0}
  - {at: 14s, kill: broker-a-1, for: 30ms}
