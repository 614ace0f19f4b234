about: Four producers leave transactions undecided. Their checkers say unknown, throw, never answer, or answer late.
cluster:
  config: {transactionCheckInterval: 10000, transactionCheckMax: 5}
topics:
  payments: {queues: 2, type: transaction}
producers:
  unsure: {topic: payments, rate: 1/s, transaction: {commit: 50%, unknown: 50%, checker: unknown}}
  broken: {topic: payments, rate: 1/s, transaction: {commit: 50%, unknown: 50%, checker: throws}}
  silent: {topic: payments, rate: 1/s, transaction: {commit: 50%, unknown: 50%, checker: silent}}
  slow: {topic: payments, rate: 1/s, transaction: {commit: 50%, unknown: 50%, checker: slow, checker-takes: 25s}}
consumers:
  ledger: {topic: payments}
duration: 30s
require: [no-loss, transaction-isolation]
expect:
  transaction_checks: ">150"
  transactions_abandoned: ">35"
  excused.check-limit: ">15"
  excused.repeated-commit: ">3"
  probe.client.checker-threw: ">50"
