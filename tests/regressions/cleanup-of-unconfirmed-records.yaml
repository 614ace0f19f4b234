format: 1
scenario: "cleanup-of-unconfirmed-records"
about: "A member that restarts with no controller in reach lists nothing unconfirmed. Cleanup leaves those records, or a crash would free their offsets."
seed: 142260427246
cluster:
  controllers: 3
  config:
    mappedFileSizeCommitLog: 8192
    cleanResourceInterval: 3000
topics:
  payments: {queues: 2}
producers:
  payments-producer: {topic: payments, rate: 1/s, size: 64B, messages: 100, send: oneway}
consumers:
  payments-consumer: {topic: payments, takes: 1ms, kind: simple, fails: 30%}
duration: 108s
steps:
  - {at: 10s, kill: controller-2}
  - {at: 11.8s, power-loss: broker-a.master, for: 2s}
  - {at: 35s, kill: controller.follower}
  - {at: 36s, kill: broker-a.master, for: 400ms}
  - {at: 43s, fill-disk: broker-a-0, to: 100%}
  - {at: 107s, kill: broker-a.master}
