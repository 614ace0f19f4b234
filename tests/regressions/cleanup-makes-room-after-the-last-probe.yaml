format: 1
scenario: "cleanup-makes-room-after-the-last-probe"
about: "Cleanup takes one small file a pass, and has made room only just after the drain has given up."
seed: 40186891
cluster:
  disk: 1MiB
  rocketmq: 4.9
  config:
    mappedFileSizeCommitLog: 4096
    mappedFileSizeConsumeQueue: 2000
    deleteFileBatchMax: 1
    transactionCheckInterval: 100
topics:
  orders: {queues: 1}
producers:
  orders-sender: {topic: orders, rate: 1/s, size: 1500B, messages: 60, transaction: {commit: 0%, rollback: 0%, unknown: 100%, immunity: 1s}, client: {compressMsgBodyOverHowmuch: 512}}
consumers:
  orders-consumer: {topic: orders}
duration: 76s
