format: 1
scenario: "first-record-flips-into-another-queue"
about: "A flip moves the first record of one queue to the end of another, whose offsets then go on past it."
seed: 40322595
cluster:
  disk: 512KiB
  config:
    mappedFileSizeCommitLog: 32768
    mappedFileSizeConsumeQueue: 200
    cleanResourceInterval: 1000
    flushIntervalCommitLog: 2000
topics:
  orders: {queues: 3}
  payments: {queues: 1}
  alerts: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 9/s, size: 1B, tags: ["Aa", "BB", "c"], keys: 3, transaction: {commit: 50%, rollback: 0%, unknown: 50%, immunity: 5s}, client: {heartbeatBrokerInterval: 10000}}
  orders-sender: {topic: orders, rate: 1/2s, size: 64B, messages: 30, tags: ["Aa", "BB", "c"], keys: 3}
consumers:
  orders-consumer: {topic: orders, fails: 100%}
  orders-reader: {topic: orders, count: 2, takes: 1s, kind: simple, client: {popInvisibleTime: 10000}}
duration: 33s
steps:
  - {at: 200ms, flip-bit: broker-a-0}
  - {at: 545ms, flip-bit: broker-a-0}
  - {at: 900ms, stop: orders-producer-0, for: 1ms}
  - {at: 1s, flip-bit: broker-a-0}
  - {at: 3s, flip-bit: broker-a-0}
  - {at: 8.395s, flip-bit: broker-a-0}
  - {at: 8.5s, flip-bit: broker-a-0}
  - {at: 8.8s, flip-bit: broker-a-0}
  - {at: 9.6s, flip-bit: broker-a-0}
  - {at: 10s, flip-bit: broker-a-0}
  - {at: 10s, flip-bit: broker-a-0}
  - {at: 10.7s, flip-bit: broker-a.master}
  - {at: 11s, flip-bit: broker-a.master}
  - {at: 12s, flip-bit: broker-a-0}
  - {at: 12s, flip-bit: broker-a.master}
  - {at: 13s, flip-bit: broker-a-0}
  - {at: 14s, when: store.checkpointing, flip-bit: broker-a.master}
  - {at: 16s, flip-bit: broker-a-0}
  - {at: 16s, flip-bit: broker-a-0}
  - {at: 17s, flip-bit: broker-a.master}
  - {at: 18s, flip-bit: broker-a.master}
  - {at: 20s, flip-bit: broker-a-0}
  - {at: 20s, flip-bit: broker-a-0}
  - {at: 22s, flip-bit: broker-a-0}
  - {at: 24s, flip-bit: broker-a-0}
  - {at: 24.871s, stop: broker-a-0, for: 4ms}
  - {at: 25.4s, flip-bit: broker-a-0}
  - {at: 32s, flip-bit: broker-a-0}
  - {at: 32s, flip-bit: broker-a.master}
  - {at: 32s, stop: broker-a.master}
