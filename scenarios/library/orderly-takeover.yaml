about: An orderly consumer is killed. The other waits for its locks to expire, and carries on in order.
topics:
  accounts: {queues: 4, type: fifo}
producers:
  bank: {topic: accounts, rate: 5/s, keys: 8}
consumers:
  ledger: {topic: accounts, count: 2, orderly: true, takes: 10ms, fails: 2%}
duration: 120s
steps:
  - {at: 25s, kill: ledger-0}
require: [no-loss, order, progress]
expect:
  consumed: "=600"
  probe.broker.lock-refused: ">2"
  probe.broker.lock-expired: ">1"
