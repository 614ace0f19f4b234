format: 1
scenario: "late-unlock"
about: "An unlock that a cut link has kept back frees its member's next lock."
seed: 80103212
cluster:
  config:
    flushDiskType: SYNC_FLUSH
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, rate: 4/s, messages: 10, send: async}
consumers:
  orders-consumer: {topic: orders, count: 2, takes: 1s, orderly: true, fails: 100%, max-retries: 1, client: {heartbeatBrokerInterval: 10000}}
duration: 46s
steps:
  - {at: 349ms, disk-error: broker-a-0, rate: 35%, for: 1.025s}
  - {at: 1.8s, power-loss: broker-a-0, for: 1s}
  - {at: 5.637s, isolate: broker-a-0}
