format: 1
scenario: "usurper-leaves-soon"
about: "A slow member committed just after another had given its queue back."
seed: 2286909
cluster:
  rocketmq: 4.9
  config:
    notifyConsumerIdsChangedEnable: false
topics:
  orders: {queues: 3}
producers:
  orders-producer: {topic: orders, rate: 1/4s, messages: 1}
consumers:
  orders-reader: {topic: orders, count: 2, client: {persistConsumerOffsetInterval: 20000}, members: {1: {takes: 70s}}}
duration: 1s
