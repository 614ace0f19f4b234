format: 1
scenario: "failed-write-takes-offset"
about: "A failed write that a power loss brought back took the next offset of its queue."
seed: 5289139
cluster:
  config:
    mappedFileSizeConsumeQueue: 40
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, rate: 4/s, size: 64B, batch: 6, tags: ["Aa", "BB", "c"], client: {retryTimesWhenSendFailed: 5}}
consumers:
  orders-consumer: {topic: orders}
duration: 71s
steps:
  - {at: 8.877s, errand: request-reply}
  - {at: 1.898s, slow-disk: broker-a-0, by: 494ms, for: 1.464s}
  - {at: 4.07s, clock: broker-a.master, by: 0s, drift: 1.72%, for: 12.228s}
  - {at: 13.775s, clock: broker-a-0, by: 0s, drift: 1.09%, for: 9.471s}
  - {at: 21.849s, slow-disk: broker-a-0, by: 348ms}
  - {at: 22.441s, fill-disk: broker-a-0, to: 100%, for: 51.094s}
  - {at: 26.316s, slow-disk: broker-a-0, by: 4.751s, for: 31.377s}
  - {at: 69.316s, power-loss: broker-a-0, for: 3.416s}
