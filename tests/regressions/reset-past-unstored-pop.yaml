format: 1
scenario: "reset-past-unstored-pop"
about: "A reset passed a popped message whose checkpoint a full disk had refused."
seed: 3602
cluster:
  controllers: 1
  config:
    syncControllerMetadataPeriod: 2000
topics:
  orders: {queues: 1}
producers:
  orders-sender: {topic: orders, rate: 1/s, messages: 10}
consumers:
  orders-consumer: {topic: orders, kind: simple, fails: 100%}
duration: 12s
steps:
  - {at: 5s, fill-disk: broker-a-0, to: 100%}
  - {at: 7s, partition: [[broker-a.master], [controller-0]]}
  - {at: 9s, reset-offset: orders-consumer, to: 10s}
