about: A listener runs past consumeTimeout. The client hands the message back meanwhile, so each retry is consumed as well.
topics:
  reports: {queues: 1}
producers:
  desk: {topic: reports, rate: 1/s, messages: 3}
consumers:
  printer: {topic: reports, takes: 150s, max-retries: 2, client: {consumeTimeout: 1}}
duration: 10s
require: [no-loss, bounded-retries, safe-commits, progress]
expect:
  duplicated: "=6"
  excused.consume-timeout: "=6"
