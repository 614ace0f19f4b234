format: 1
scenario: "broadcast-hand-back-fails"
about: "A full disk refused to take a message back from an orderly broadcasting member."
seed: 1001602619574
cluster:
  disk: 512KiB
  config:
    mappedFileSizeCommitLog: 20000
    mappedFileSizeConsumeQueue: 200
topics:
  payments: {queues: 1}
  alerts: {queues: 1}
producers:
  payments-producer: {topic: payments, rate: 1/s, messages: 30}
  alerts-producer: {topic: alerts, rate: 5/s, size: 1500B, messages: 100, delay: 50ms}
consumers:
  payments-reader: {topic: payments, takes: 50ms, model: broadcasting, orderly: true, fails: 100%, max-retries: 1}
duration: 18s
