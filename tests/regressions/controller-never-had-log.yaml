format: 1
scenario: "controller-never-had-log"
about: "One controller lost its log before another had ever had one."
seed: 2189369
cluster:
  controllers: 3
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/9s, messages: 1}
consumers: {}
duration: 3s
steps:
  - {at: 44ms, kill: controller.follower}
  - {at: 200ms, kill: controller.follower}
  - {at: 2s, flip-bit: controller-2}
