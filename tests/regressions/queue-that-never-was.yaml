format: 1
scenario: "queue-that-never-was"
about: "A flipped bit sent a timer's message to a queue that its topic lacks."
seed: 135924
cluster:
  config:
    flushDiskType: SYNC_FLUSH
    mappedFileSizeConsumeQueue: 40
    flushConsumerOffsetInterval: 30000
    timerFlushIntervalMs: 5000
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/11s, messages: 30, delay: 50ms}
consumers:
  orders-consumer: {topic: orders, fails: 10%, max-retries: 0}
duration: 216s
steps:
  - {at: 60s, flip-bit: broker-a.master}
  - {at: 60s, flip-bit: broker-a.master}
  - {at: 60s, errand: pop}
  - {at: 61s, flip-bit: broker-a-0}
  - {at: 61s, flip-bit: broker-a-0}
  - {at: 61.9s, when: store.dispatching, nth: 2, flip-bit: broker-a-0}
  - {at: 68.011s, when: store.flushing, stop: broker-a-0, for: 79.9s}
  - {at: 68.2s, flip-bit: broker-a.master}
  - {at: 70s, flip-bit: broker-a-0}
  - {at: 78s, flip-bit: broker-a.master}
  - {at: 87s, flip-bit: broker-a-0}
  - {at: 91s, flip-bit: broker-a-0}
  - {at: 95s, flip-bit: broker-a-0}
  - {at: 96s, flip-bit: broker-a.master}
  - {at: 116s, flip-bit: broker-a.master}
  - {at: 117s, flip-bit: broker-a-0}
  - {at: 127s, flip-bit: broker-a-0}
  - {at: 132s, flip-bit: broker-a.master}
  - {at: 133s, flip-bit: broker-a-0}
  - {at: 142s, flip-bit: broker-a-0}
  - {at: 167s, flip-bit: broker-a.master}
  - {at: 168s, flip-bit: broker-a-0}
  - {at: 169s, flip-bit: broker-a-0}
  - {at: 170s, flip-bit: broker-a.master}
  - {at: 172s, flip-bit: broker-a.master}
  - {at: 173s, flip-bit: broker-a.master}
  - {at: 174s, errand: topic-life}
  - {at: 181s, flip-bit: broker-a-0}
  - {at: 198s, flip-bit: broker-a-0}
  - {at: 198s, flip-bit: broker-a.master}
  - {at: 208s, flip-bit: broker-a-0}
  - {at: 209s, flip-bit: broker-a-0}
  - {at: 215s, flip-bit: broker-a-0}
