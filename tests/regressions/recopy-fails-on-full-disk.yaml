format: 1
scenario: "recopy-fails-on-full-disk"
about: "A member emptied its log, failed to copy a cleaned record again, and was elected."
seed: 5129115
cluster:
  controllers: 1
  replicas: 3
  config:
    enableElectUncleanMaster: true
    mappedFileSizeCommitLog: 20000
    transactionOpBatchInterval: 200
    transactionCheckInterval: 1000
topics:
  orders: {queues: 3}
  payments: {queues: 2, type: transaction}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/9s, send: async, tags: ["Aa", "BB", "c"], client: {pollNameServerInterval: 2000}}
  payments-producer: {topic: payments, count: 2, rate: 1/s, size: 64B, tags: ["Aa", "BB", "c"], keys: 7, transaction: {commit: 70%, rollback: 20%, unknown: 10%, takes: 2s, immunity: 1s}}
consumers:
  orders-consumer: {topic: orders, takes: 20ms}
  payments-consumer: {topic: payments, count: 2, takes: 1s, kind: simple, fails: 10%, max-retries: 0, client: {popInvisibleTime: 10000}}
duration: 187s
steps:
  - {at: 52.636s, slow-disk: broker-a-0, by: 5ms}
  - {at: 61.29s, kill: broker-a-0, for: 14ms}
  - {at: 72.153s, fill-disk: broker-a-0, to: 98%, for: 111.51s}
  - {at: 86.446s, kill: broker-a.master, for: 90.263s}
  - {at: 117.782s, kill: broker-a.master}
  - {at: 151.936s, kill: broker-a.master, for: 64ms}
  - {at: 176.762s, kill: broker-a.master, for: 6.133s}
  - {at: 180.263s, fill-disk: broker-a-0, to: 100%, for: 19.437s}
  - {at: 185.149s, when: store.appended, kill: broker-a.master, for: 158.993s}
