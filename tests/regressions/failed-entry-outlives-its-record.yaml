format: 1
scenario: "failed-entry-outlives-its-record"
about: "A truncation left what a failed write had made of the queue's entry for a dropped record."
seed: 1001605040816
cluster:
  controllers: 1
  replicas: 2
  config:
    flushCommitLogThoroughInterval: 1000
    syncBrokerMetadataPeriod: 10000
    syncControllerMetadataPeriod: 2000
    messageDelayLevel: 1s 5s 1s 2s 7s 3s
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/65s, messages: 3}
consumers:
  orders-consumer: {topic: orders, count: 2, takes: 25s, fails: 100%, client: {consumeThreadMin: 1}}
duration: 83s
steps:
  - {at: 20s, errand: topic-life}
  - {at: 49s, fill-disk: broker-a-0, to: 93%, for: 1s}
  - {at: 70.269s, disk-error: broker-a.master, rate: 41%, for: 7.986s}
  - {at: 70.594s, isolate: broker-a-0, for: 6.7s}
  - {at: 80s, isolate: broker-a-1}
