about: A local transaction outlasts the broker's first check, which commits it. Then the producer's own commit arrives, and is carried out too.
cluster: {rocketmq: 4.9}
topics:
  payments: {queues: 1}
producers:
  till: {topic: payments, rate: 1/s, messages: 1, transaction: {commit: 100%, takes: 70s}}
consumers:
  ledger: {topic: payments}
duration: 80s
require: [no-loss, transaction-isolation, transactions-resolve]
expect:
  transaction_checks: "=1"
  duplicated: "=1"
  excused.repeated-commit: "=1"
