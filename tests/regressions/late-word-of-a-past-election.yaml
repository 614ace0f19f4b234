format: 1
scenario: "late-word-of-a-past-election"
about: "A member hears of its election only after its rival has been elected again, so the nameserver turns it away."
seed: 40119697
cluster:
  controllers: 1
  replicas: 2
  config:
    enableElectUncleanMaster: true
    controllerHeartBeatTimeoutMills: 2500
    scanNotActiveBrokerInterval: 500
    syncBrokerMetadataPeriod: 1000
topics:
  orders: {queues: 1}
producers: {}
consumers:
  orders-consumer: {topic: orders, client: {pollNameServerInterval: 5000}}
duration: 16s
steps:
  - {at: 1.3s, stop: controller.leader, for: 100ms}
  - {at: 1.4s, slow-link: [controller.leader, broker-a.master], by: 1.081s}
  - {at: 14.953s, stop: broker-a-1}
