format: 1
scenario: "equal-markers"
about: "Two masters ended a segment at one offset, and the model took their logs for one."
seed: 25497
cluster:
  controllers: 1
  replicas: 2
  config:
    controllerHeartBeatTimeoutMills: 2500
    mappedFileSizeCommitLog: 8192
topics:
  payments: {queues: 2}
producers:
  payments-sender: {topic: payments, rate: 8/s}
consumers: {}
duration: 32s
steps:
  - {at: 21.9s, isolate: broker-a.master}
