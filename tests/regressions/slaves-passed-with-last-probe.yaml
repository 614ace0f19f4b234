format: 1
scenario: "slaves-passed-with-last-probe"
about: "The master's log passed its longer slaves with the last probe."
seed: 686267215558
cluster:
  replicas: 3
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 3
    flushIntervalCommitLog: 50
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 8/s, size: 64B, batch: 6, keys: 1, client: {pollNameServerInterval: 2000}}
consumers:
  orders-consumer: {topic: orders, model: broadcasting, orderly: true, client: {pollNameServerInterval: 2000}}
duration: 31s
steps:
  - {at: 1.5s, kill: orders-producer-0, for: 5s}
  - {at: 10.3s, kill: broker-a-0, for: 2s}
  - {at: 14s, when: store.dispatching, nth: 3, power-loss: broker-a.master, for: 14s}
  - {at: 28s, slow-disk: broker-a-0, by: 400ms}
