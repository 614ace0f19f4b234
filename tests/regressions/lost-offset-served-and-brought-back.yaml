format: 1
scenario: "lost-offset-served-and-brought-back"
about: "A master loses its tail and serves another message at that offset. Its successor then brings the first one back."
seed: 1072281229496
cluster:
  controllers: 1
  replicas: 2
  config:
    notifyBrokerRoleChanged: false
    flushConsumeQueueThoroughInterval: 3000
    flushConsumerOffsetInterval: 500
topics:
  payments: {queues: 3}
producers:
  payments-producer: {topic: payments, rate: 4/s, messages: 100, keys: 3}
consumers:
  payments-consumer: {topic: payments}
  payments-reader: {topic: payments, takes: 500ms, model: broadcasting, orderly: true, fails: 30%, max-retries: 1, client: {pullThresholdForQueue: 10}}
duration: 23s
steps:
  - {at: 20.8s, when: broker.saving-offsets, nth: 2, power-loss: broker-a-0, for: 4ms}
  - {at: 22s, reset-connections: broker-a.master}
