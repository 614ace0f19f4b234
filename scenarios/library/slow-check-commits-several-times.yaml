about: The checker stalls while the broker asks again and again. Then it commits each time, and the topic gets a copy for each.
topics:
  payments: {queues: 1, type: transaction}
producers:
  till: {topic: payments, rate: 1/s, messages: 10, transaction: {unknown: 100%, checker: slow}}
consumers:
  ledger: {topic: payments}
duration: 15s
require: [no-loss, transaction-isolation, transactions-resolve]
expect:
  duplicated: ">3"
  excused.repeated-commit: ">3"
