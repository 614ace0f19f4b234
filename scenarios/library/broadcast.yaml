about: Every member gets every message. One is killed, and repeats what it had not saved; another drops what it fails.
topics:
  prices: {queues: 2}
producers:
  feed: {topic: prices, rate: 10/s}
consumers:
  screens: {topic: prices, count: 3, model: broadcasting, members: {2: {fails: 10%}}}
duration: 40s
steps:
  - {at: 19s, kill: screens-1, for: 3s}
require: [progress]
expect:
  consumed: ">1140"
  excused.unsaved-offsets: ">10"
  excused.broadcast-drop: ">30"
