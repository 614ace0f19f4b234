about: Two members of one group ask for different tags, and most messages reach neither. Another group gets them all.
topics:
  events: {queues: 3}
producers:
  app: {topic: events, rate: 10/s, tags: [a, b]}
consumers:
  split: {topic: events, count: 2, filter: a, members: {1: {filter: b}}}
  audit: {topic: events}
duration: 30s
require: [delivered-stays, no-phantoms, progress]
expect:
  consumed: ">300"
  lost: ">140"
  excused.mixed-subscriptions: ">140"
