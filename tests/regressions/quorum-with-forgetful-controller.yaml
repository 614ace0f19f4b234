format: 1
scenario: "quorum-with-forgetful-controller"
about: "The healing counted a controller that had lost its log towards their majority."
seed: 105505
cluster:
  controllers: 3
  replicas: 2
  config:
    allAckInSyncStateSet: true
topics:
  payments: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 10}
consumers: {}
duration: 5s
final-heal: quorum
steps:
  - {at: 2s, kill: controller.leader}
  - {at: 3s, flip-bit: controller-2}
  - {at: 3s, kill: controller.follower, for: 500ms}
  - {at: 4s, stop: broker-a.master, for: 100ms}
