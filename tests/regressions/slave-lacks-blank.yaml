format: 1
scenario: "slave-lacks-blank"
about: "Cleanup took a file whose unused end a slave had yet to copy."
seed: 2131243
cluster:
  replicas: 2
  config:
    mappedFileSizeCommitLog: 20000
    fileReservedTime: 0
    deleteWhen: 22;23;00;01
    cleanResourceInterval: 1000
    haTransferBatchSize: 100
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/7s, size: 1500B, messages: 30, client: {compressMsgBodyOverHowmuch: 512}}
consumers: {}
duration: 123s
steps:
  - {at: 1s, slow-disk: broker-a-0, by: 189ms}
