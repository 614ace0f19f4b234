format: 1
scenario: "moved-by-deposed-master"
about: "A deposed master moved an offset that its successor had served."
seed: 78670
cluster:
  controllers: 1
  replicas: 2
  config:
    syncBrokerMetadataPeriod: 1000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 5/s, messages: 100}
consumers:
  orders-consumer: {topic: orders, takes: 200ms, kind: pull, client: {pollNameServerInterval: 2000}}
duration: 17s
steps:
  - {at: 12s, reset-connections: controller.leader}
  - {at: 13s, when: controller.electing, reset-connections: controller.leader}
  - {at: 15.9s, reset-connections: broker-a.master}
