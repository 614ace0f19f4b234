format: 1
scenario: "flipped-controller-and-latecomer"
about: "One controller missed the start, and a flip took the vote of another."
seed: 1001605055333
cluster:
  controllers: 3
  replicas: 2
  config:
    allAckInSyncStateSet: true
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/4s, messages: 1}
consumers: {}
duration: 4s
steps:
  - {at: 29ms, kill: controller.leader}
  - {at: 500ms, flip-bit: controller-2}
  - {at: 1.9s, kill: controller-2}
  - {at: 3s, stop: broker-a-0}
