format: 1
scenario: "index-rebuilt-past-flip"
about: "An index that is built again passes over the rest of a file with a flipped record."
seed: 125818
cluster:
  config:
    mappedFileSizeCommitLog: 20000
topics:
  orders: {queues: 1}
  payments: {queues: 2}
  alerts: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/2s, size: 64B, messages: 100}
  payments-producer: {topic: payments, rate: 1/s, size: 64B, messages: 100, tags: ["Aa", "BB", "c"]}
  alerts-producer: {topic: alerts, rate: 1/7s, size: 64B, messages: 10, delay-level: 1}
consumers:
  orders-consumer: {topic: orders}
  payments-reader: {topic: payments, filter: "c", fails: 10%, max-retries: 0}
duration: 65s
steps:
  - {at: 62s, flip-bit: broker-a.master}
  - {at: 63s, stop: broker-a.master}
  - {at: 63.6s, flip-bit: broker-a-0}
