format: 1
scenario: "stalled-hand-backs-starve-another-queue"
about: "Each hand-back waits for slaves that cleanup has left behind, and holds the member's only thread from its retry queue."
seed: 40278140
cluster:
  replicas: 3
  disk: 512KiB
  config:
    brokerRole: SYNC_MASTER
    inSyncReplicas: 3
    mappedFileSizeCommitLog: 4096
    cleanResourceInterval: 1000
    maxIndexNum: 200
    transactionCheckInterval: 30
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, count: 2, rate: 2/s, messages: 60, transaction: {commit: 70%, rollback: 0%, unknown: 30%, immunity: 1s}}
consumers:
  orders-reader: {topic: orders, takes: 2ms, fails: 100%, max-retries: 1, client: {consumeThreadMin: 1}}
duration: 6s
steps:
  - {at: 2.606s, kill: broker-a.master, for: 12ms}
  - {at: 4.111s, pause: broker-a-0, for: 12.359s}
