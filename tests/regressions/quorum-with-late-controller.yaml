format: 1
scenario: "quorum-with-late-controller"
about: "The healing counted on a controller that had missed the first election, and had no vote."
seed: 5219196
cluster:
  controllers: 3
topics:
  orders: {queues: 1}
producers:
  orders-producer: {topic: orders, rate: 1/2s, messages: 1, delay-level: 2}
consumers:
  orders-consumer: {topic: orders}
duration: 4s
final-heal: quorum
steps:
  - {at: 0s, isolate: controller-2, for: 1s}
  - {at: 1s, kill: controller-2, for: 1s}
  - {at: 2s, kill: controller.follower}
  - {at: 3s, kill: broker-a.master}
