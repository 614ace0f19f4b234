format: 1
scenario: "probe-to-stopping-master"
about: "A master that was still shutting down took the probe, and then cut its log at a flipped bit."
seed: 2092834
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 1}
consumers: {}
duration: 4s
steps:
  - {at: 1s, partition: [[broker-a-0], [namesrv-0]]}
  - {at: 2s, flip-bit: broker-a.master}
  - {at: 3s, stop: broker-a-0}
