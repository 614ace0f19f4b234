format: 1
scenario: "failed-write-past-fork"
about: "A master's failed write ended where a record of its deposed rival did, and was taken for a copy of that."
seed: 20257904
cluster:
  controllers: 3
  replicas: 2
  config:
    mappedFileSizeCommitLog: 8192
    checkSyncStateSetPeriod: 1000
    messageDelayLevel: 2s 10s 1s
    enablePopMessageThreshold: true
    popInflightMessageThreshold: 3
topics:
  orders: {queues: 1}
  payments: {queues: 2}
producers:
  orders-producer: {topic: orders, count: 2, rate: 1/s, size: 1500B, messages: 30, send: oneway, client: {compressMsgBodyOverHowmuch: 512}}
  payments-producer: {topic: payments, rate: 12/s, size: 1500B, messages: 180, client: {heartbeatBrokerInterval: 10000}}
  payments-sender: {topic: payments, rate: 1/8s, size: 1500B, messages: 10, delay-level: 3, client: {pollNameServerInterval: 5000, heartbeatBrokerInterval: 10000, compressMsgBodyOverHowmuch: 512}}
consumers:
  orders-consumer: {topic: orders, kind: simple, fails: 100%, max-retries: 1, client: {pullTimeDelayMillsWhenException: 300, popInvisibleTime: 10000}}
  payments-consumer: {topic: payments, takes: 200ms, fails: 30%, max-retries: 0, client: {pollNameServerInterval: 2000}}
duration: 27s
steps:
  - {at: 400ms, slow-disk: broker-a-0, by: 8ms, for: 15.258s}
  - {at: 17s, errand: pop}
  - {at: 18s, lose-reply: replica-info, count: 4}
  - {at: 25.9s, disk-error: broker-a.master, rate: 24%}
