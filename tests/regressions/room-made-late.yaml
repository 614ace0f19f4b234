format: 1
scenario: "room-made-late"
about: "The drain ended just after cleanup had made room on a full disk."
seed: 5164299
cluster:
  disk: 1MiB
  config:
    mappedFileSizeCommitLog: 4096
    fileReservedTime: 1
    cleanFileForciblyEnable: false
    messageDelayLevel: 2s 10s 1s
    transactionCheckInterval: 10000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 5/s, transaction: {commit: 80%, rollback: 10%, unknown: 10%, immunity: 1s, checker: slow, checker-takes: 3s}, client: {checkRequestHoldMax: 1}}
consumers:
  orders-consumer: {topic: orders, takes: 700ms, orderly: true, fails: 100%, max-retries: 1}
duration: 65s
