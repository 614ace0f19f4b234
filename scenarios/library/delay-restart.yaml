about: Delay levels and timers outlive a kill and a graceful stop. The kill repeats what had fired since the last save.
topics:
  reminders: {queues: 2, type: delay}
producers:
  levels: {topic: reminders, rate: 3/s, delay-level: 3}
  timers: {topic: reminders, rate: 3/s, delay: 17s}
consumers:
  mailer: {topic: reminders}
duration: 60s
steps:
  - {at: 26s, kill: broker-a-0, for: 5s}
  - {at: 45s, stop: broker-a-0, for: 5s}
require: [no-loss, not-early]
expect:
  consumed: ">250"
  excused.unsaved-delays: ">10"
  probe.broker.timer-fired: ">125"
