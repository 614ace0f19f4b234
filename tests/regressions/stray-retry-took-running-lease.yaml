format: 1
scenario: "stray-retry-took-running-lease"
about: "The model put a repeated retry down to a lease that still had time."
seed: 2207930
cluster:
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 2
    timerFlushIntervalMs: 5000
    reviveQueueNum: 2
    slaveTimeout: 300
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 30}
consumers:
  orders-consumer: {topic: orders, count: 3, kind: simple, fails: 30%, client: {popInvisibleTime: 10000}}
duration: 24s
steps:
  - {at: 6s, when: broker.pop-acked, kill: broker-a-0, for: 100ms}
  - {at: 11s, kill: broker-a-0, for: 100ms}
  - {at: 12.4s, power-loss: broker-a.master, for: 100ms}
  - {at: 21.277s, kill: broker-a.master, for: 100ms}
  - {at: 23s, stop: broker-a-0}
