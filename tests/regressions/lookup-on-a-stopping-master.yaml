format: 1
scenario: "lookup-on-a-stopping-master"
about: "A master that is still shutting down answers look-ups of records that its next start cuts off behind a flip."
seed: 40332305
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/s, messages: 3}
consumers: {}
duration: 4s
steps:
  - {at: 1s, flip-bit: broker-a.master}
  - {at: 2s, slow-link: [broker-a.master, namesrv-0], by: 800ms}
  - {at: 3.8s, stop: broker-a-0}
