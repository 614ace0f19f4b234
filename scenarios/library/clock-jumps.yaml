about: The broker's clock jumps forward, which fires delays early, and then back, which stalls timers.
topics:
  reminders: {queues: 2, type: delay}
producers:
  levels: {topic: reminders, rate: 2/s, delay-level: 4}
  timers: {topic: reminders, rate: 2/s, delay: 40s}
consumers:
  mailer: {topic: reminders}
duration: 90s
steps:
  - {at: 20s, clock: broker-a-0, by: 1m}
  - {at: 50s, clock: broker-a-0, by: -5m}
require: [no-loss, progress]
expect:
  consumed: "=360"
  excused.clock-step: ">60"
