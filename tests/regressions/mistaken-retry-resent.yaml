format: 1
scenario: "mistaken-retry-resent"
about: "A retry that a send-back had mistaken was sent on to another broker group."
seed: 5311776
cluster:
  controllers: 1
  groups: 2
  replicas: 3
  config:
    inSyncReplicas: 2
    messageDelayLevel: 2s 10s 1s
topics:
  orders: {queues: 3}
  payments: {queues: 4, type: delay}
producers:
  orders-producer: {topic: orders, rate: 1/s, size: 64B, batch: 2, client: {retryAnotherBrokerWhenNotStoreOK: true}}
  payments-producer: {topic: payments, rate: 8/s, size: 1B, delay-level: 4}
consumers:
  orders-consumer: {topic: orders, count: 3, takes: 1s, fails: 30%, max-retries: 3, client: {heartbeatBrokerInterval: 10000}}
  payments-consumer: {topic: payments, takes: 200ms, kind: simple, fails: 30%, max-retries: 2, shares-client: payments-producer}
duration: 37s
steps:
  - {at: 13.558s, lose-reply: alter-sync-set, count: 7}
  - {at: 19.458s, power-loss: controller.leader, for: 289ms}
  - {at: 26.862s, kill: broker-b-1, for: 920ms}
  - {at: 6.901s, when: store.flushing, wipe-disk: broker-a-1, for: 3.717s}
