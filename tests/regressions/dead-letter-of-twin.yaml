format: 1
scenario: "dead-letter-of-twin"
about: "A deposed master hands out its own twin of a retry, and the send-back goes to its successor."
seed: 60974602
cluster:
  controllers: 1
  replicas: 2
  config:
    flushDiskType: SYNC_FLUSH
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 30, client: {pollNameServerInterval: 2000}}
consumers:
  payments-consumer: {topic: payments, kind: simple, max-retries: 0, client: {pollNameServerInterval: 5000, popInvisibleTime: 5000}}
duration: 23s
steps:
  - {at: 0s, when: broker.pop-answering, isolate: broker-a.master}
