format: 1
scenario: "fired-timer-spoils-its-batch"
about: "Flips garble both the id and the compressed body of a timer, whose fired copy then takes the rest of a pull with it."
seed: 456347638701
cluster:
  groups: 2
  config:
    flushIntervalCommitLog: 50
    flushCommitLogThoroughInterval: 1000
    checkCRCOnRecover: false
topics:
  orders: {queues: 2}
producers:
  orders-producer: {topic: orders, rate: 12/s, size: 1500B, messages: 30, delay: 2s, client: {compressMsgBodyOverHowmuch: 512}}
consumers:
  orders-consumer: {topic: orders}
duration: 3s
steps:
  - {at: 2s, flip-bit: broker-a-0}
  - {at: 2.445s, flip-bit: broker-a.master}
  - {at: 2.5s, stop: broker-a.master}
