format: 1
scenario: "late-changes-multiply-a-slow-pop"
about: "A listener outlasts its invisible time, and each late change of that time makes another copy, which the drain must wait for."
seed: 50009486
cluster:
  controllers: 1
  groups: 2
  replicas: 2
  config:
    inSyncReplicas: 2
    maxTransferBytesOnMessageInMemory: 1
    messageDelayLevel: 1s 2s 3s 4s 5s
    transactionCheckInterval: 1000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/10s, messages: 3}
consumers:
  orders-consumer: {topic: orders, takes: 40s, kind: simple, fails: 10%, client: {popInvisibleTime: 10000}}
duration: 22s
