about: The checker always says unknown. After 15 checks, and no fewer, the broker parks the message where no consumer sees it.
cluster: {rocketmq: 4.9}
topics:
  payments: {queues: 1}
producers:
  till: {topic: payments, rate: 1/s, messages: 4, transaction: {unknown: 100%, checker: unknown}}
consumers:
  ledger: {topic: payments}
duration: 10s
require: [transaction-isolation, retention]
expect:
  consumed: "=0"
  transaction_checks: "=60"
  transactions_abandoned: "=4"
