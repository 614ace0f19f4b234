// Each refusal names the file, the line and the cause.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/tests/plan/samples.h"

namespace hotfire::scenarios {
namespace {

void ExpectMistake(const std::string& yaml, int line, std::string_view cause) {
  const sim::Status status = ParseScenario(yaml, "dir/bad.yaml").status();
  const std::string_view message = sim::MessageOf(status);
  EXPECT_TRUE(absl::IsInvalidArgument(status) &&
              message.starts_with(fmt::format("dir/bad.yaml:{}: ", line)) &&
              message.find(cause) < message.size() && message.find('\n') > message.size())
      << yaml.substr(0, 300) << "\ngave: " << status << "\nnot line " << line << ": " << cause;
}

// The mistake is on the last line of `rest`.
void Expect(std::string_view rest, std::string_view cause) {
  ExpectMistake(WithTopic(rest), static_cast<int>(std::ranges::count(rest, '\n')) + 2, cause);
}

// These put the keys on a line of their own, to show that the error points at that one.
void ExpectOf(std::string_view parent, std::string_view key, std::string_view cause) {
  Expect(fmt::format("{}:\n  group:\n    {}", parent, key), cause);
}
void ExpectStep(std::string_view step, std::string_view cause) {
  Expect(fmt::format("steps:\n- {{heal: all}}\n- {{{}}}", step), cause);
}

// `pattern` so many times, with 0, 1 and so on for its {0}.
std::string Repeated(std::string_view pattern, size_t count) {
  std::string text;
  for (size_t index = 0; index < count; ++index) text += fmt::format(fmt::runtime(pattern), index);
  return text;
}

TEST(Mistakes, UnknownNamesGetTheNearest) {
  Expect("durration: 5s", "unknown key 'durration' at the top level; did you mean 'duration'?");
  Expect("description: x", "choose from about, cluster");
  Expect("cluster:\n  groups: 1\n  replcias: 2", "did you mean 'replicas'?");
  Expect("cluster:\n  config:\n    flushdisktype: x", "did you mean 'flushDiskType'?");
  Expect("cluster:\n  config:\n    zzz: x", "unsupported broker setting 'zzz'; the nearest is '");
  ExpectMistake("topics:\n  a:\n    queue: 2", 3, "did you mean 'queues'?");
  ExpectOf("producers", "rates: 1/s", "did you mean 'rate'?");
  ExpectOf("producers", "topic: order", "unknown topic 'order'; did you mean 'orders'?");
  ExpectOf("consumers", "form: last", "did you mean 'from'?");
  ExpectOf("consumers", "from: earliest", "choose from first, last");
  ExpectOf("consumers", "client:\n      pullBatch: 1", "did you mean 'pullBatchSize'?");
  ExpectStep("power_loss: broker-a-0", "unknown step 'power_loss'; did you mean 'power-loss'?");
  ExpectStep("crash: broker-a-0", "choose from kill, power-loss");
  ExpectStep("kill: broker-a-0, fro: 1s", "did you mean 'for'?");
  ExpectStep("kill: broker-a", "unknown node or role 'broker-a'; did you mean 'broker-a-0'?");
  ExpectStep("kill: broker-a-0, when: store.simple", "did you mean 'store.sample'?");
  ExpectStep("lose-reply: sent", "did you mean 'send'?");
  Expect("chaos:\n- kill\n- partitions", "did you mean 'partition'?");
  Expect("require:\n- progress\n- noloss", "did you mean 'no-loss'?");
  Expect("expect:\n  ackd: 1", "did you mean 'acked'?");
  Expect("expect:\n  excused.unflushed: 1", "did you mean 'excused.unflushed-tail'?");
  Expect("expect:\n  probe.store.sample: 1", "did you mean 'probe.store.sampled'?");
}

TEST(Mistakes, MisplacedKeysAreSentHome) {
  Expect("replicas: 2", "belongs under 'cluster'");
  Expect("cluster:\n  config:\n  flushDiskType: SYNC_FLUSH", "belongs under 'config'");
  ExpectOf("producers", "sendMsgTimeout: 5", "belongs under 'client'");
  ExpectOf("consumers", "pullBatchSize: 5", "belongs under 'client'");
  ExpectMistake("topics:\n- name: orders", 2, "a topic's name is its key");
}

TEST(Mistakes, UnsupportedFeaturesSaySo) {
  constexpr std::string_view kCause = "is not supported in this version";
  Expect("cluster:\n  config: {longPollingEnable: false}", kCause);
  ExpectMistake("new-key: 1\nformat: 2", 2, "reads format 1, not '2'");
}

TEST(Mistakes, OfControllerMode) {
  Expect("cluster:\n  controllers: 2", "must be 0, 1, 3 or 5");
  Expect("cluster: {controllers: 3, rocketmq: 4.9}", "4.9 has no controller mode");
  Expect("cluster: {controllers: 3, config: {enableControllerMode: false}}", "cannot go with");
  Expect("final-heal: quorom", "did you mean 'quorum'?");
  ExpectStep("kill: controller.leader", "needs 'controllers' above 0");
  Expect("cluster: {controllers: 1}\nsteps: {kill: controller.follower}", "'controllers' above 1");
}

// Each case is a group's keys, and the cause.
void ExpectEach(std::string_view section,
                std::initializer_list<std::pair<std::string_view, std::string_view>> cases) {
  for (const auto& [keys, cause] : cases) {
    Expect(fmt::format("{}:\n  other: {{}}\n  group: {{{}}}", section, keys), cause);
  }
}

TEST(Mistakes, Producers) {
  ExpectEach("producers",
             {{"batch: 8, delay: 1s", "'batch' cannot go with 'delay'"},
              {"batch: 8, delay-level: 1", "'batch' cannot go with 'delay-level'"},
              {"batch: 8, transaction: {}", "'batch' cannot go with 'transaction'"},
              {"batch: 8, send: oneway", "'batch' cannot go with 'send: oneway'"},
              {"batch: 8, size: 1MiB", "8 to a batch, do not fit the client's maxMessageSize"},
              {"transaction: {}, send: oneway", "'transaction' cannot go with 'send: oneway'"},
              {"transaction: {}, delay: 1s", "'transaction' cannot go with 'delay'"},
              {"transaction: {commit: 70%, unknown: 40%}", "add up to 110%"},
              {"transaction: {commit: 1%, rollback: 1%, unknown: 1%}", "add up to 3%"},
              {"transaction: {immunity: 1.5s}", "whole seconds"},
              {"transaction: {checker-takes: 1s}", "needs 'checker: slow'"},
              {"transaction: {checker: slwo}", "did you mean 'slow'?"},
              {"checker: slow", "belongs under 'transaction'"},
              {"delay: 1s, delay-level: 1", "'delay' cannot go with 'delay-level'"},
              {"delay: 1us", "whole milliseconds"},
              {"tags: a || b", "is not one tag"},
              {"tags: 'a, b'", "is not one tag"},
              {R"(tags: ["a\x01b"])", "printable text"},
              {"messages: 0", "at least 1"},
              {"members: {0: {filter: a}}", "unknown key 'filter' in a member"}});
  Expect("cluster: {rocketmq: 4.9}\nproducers: {p: {delay: 1s}}", "no timer messages");
  Expect("cluster: {config: {timerWheelEnable: false}}\nproducers: {p: {delay: 1s}}",
         "needs timerWheelEnable");
}

TEST(Mistakes, Consumers) {
  ExpectEach("consumers",
             {{"kind: pull, orderly: true", "'orderly' cannot go with 'kind: pull'"},
              {"kind: pull, max-retries: 1", "'max-retries' cannot go with"},
              {"kind: pull, fails: 1%", "'fails' cannot go with"},
              {"kind: pull, members: {0: {fails: 1%}}", "'fails' cannot go with"},
              {"filter: a, sql: n > 1", "either 'filter' or 'sql'"},
              {"filter: [a, b]", "as in \"a || b\""},
              {"sql: n >", "sql 'n >': "},
              {"sql: n > 1", "enablePropertyFilter"},
              {"members: {0: {sql: n > 1}}", "enablePropertyFilter"},
              {"members: {1: {takes: 1s}}", "there is no member 1"},
              {"members: {group-0: {}}", "numbered from 0"},
              {"members: {0: {}, 00: {}}", "given twice"},
              {"shares-client: othre", "did you mean 'other'?"},
              {"shares-client: group", "no clients of its own"},
              {"shares-client: other, count: 2", "too few"},
              {"shares-client: other, client: {pullBatchSize: 1}", "settings go there"},
              {"shares-client: other, members: {0: {client-id: x}}", "id goes there"}});
  Expect("consumers: {a: , b: {shares-client: a}}\nsteps: {kill: b-0}", "runs on those of 'a'");
  Expect("consumers: {a: {kind: pull}}\nsteps: {kill: a-0, when: client.sample}", "push consumer");
  Expect("consumers: {a: {model: broadcasting}}\nsteps: {reset-offset: a, to: 0s}", "broadcasting");
}

TEST(Mistakes, ATopicsTypeTakesOnlyItsOwnMessages) {
  const std::array types = {"unspecified", "normal", "fifo", "delay", "transaction"};
  // With the types that take each, by their first letters.
  for (const auto& [keys, takers] : {std::pair<std::string, std::string>{"", "un"},
                                     {"keys: 2", "unf"},
                                     {"delay: 1s", "ud"},
                                     {"delay-level: 1, keys: 2", "ud"},
                                     {"transaction: {}, keys: 2", "ut"}}) {
    for (const char* type : types) {
      const std::string yaml =
          fmt::format("topics: {{a: {{type: {}}}}}\nproducers: {{p: {{{}}}}}", type, keys);
      if (takers.find(type[0]) < takers.size()) {
        EXPECT_NO_THROW(Read(yaml)) << yaml;
      } else {
        ExpectMistake(yaml, 2, fmt::format("has type {}, so 'p' ", type));
      }
    }
  }
  ExpectMistake("topics: {a: {auto-create: true, queues: 8}}", 1, "no 'queues' or 'type'");
  ExpectMistake(
      "topics: {a: {auto-create: true}}\ncluster: {config: {autoCreateTopicEnable: false}}", 1,
      "needs autoCreateTopicEnable");
}

TEST(Mistakes, Values) {
  Expect("duration: 60", "duration: '60' needs a unit");
  Expect("duration:", "'duration' has no value");
  Expect("duration: [1s]", "takes a single value here, not a list");
  Expect("cluster: 3", "takes 'key: value' pairs, not '3'");
  Expect("cluster:\n  rocketmq: 4.8", "4.9 or 5");
  Expect("cluster:\n  vary: maybe", "true or false");
  Expect("cluster:\n  config:\n    flushDiskType: FAST", "ASYNC_FLUSH or SYNC_FLUSH, not 'FAST'");
  Expect("cluster:\n  config:\n    syncFlushTimeout: 5s", "takes milliseconds");
  Expect("cluster:\n  config:\n    brokerRole: SLAVE", "the masters' role");
  Expect("cluster:\n  config:\n    brokerName: b", "cannot be set for all brokers");
  Expect("cluster:\n  conf: a.conf\n  groups: 2", "'groups' cannot go with 'conf'");
  Expect("cluster:\n  brokers:\n  - group: a\n  - group: b c", "not 'b c'");
  Expect("cluster:\n  brokers: {group: a, config: {brokerRole: SLAVE}}", "must be its master");
  Expect("consumers:", "write {} for none");
  ExpectOf("producers", "rate: 50", "is not a rate");
  Expect("expect:\n  acked: '>=5'", "takes <, > or = and a number");
  Expect("expect:\n  acked:", "has no value");
  Expect("chaos: [start]", "is not a fault");
  Expect("chaos: [resize-topic]", "is not a fault");
  Expect("digest: ab", "needs a 'seed'");
  Expect("seed: 1\ndigest: xyz", "hexadecimal");
  Expect("scenario: ../other", "fit to name a file");
  Expect("duration: \"\\e[2J\\n5\"", "'\\u001b[2J\\u000a5'");
}

TEST(Mistakes, Names) {
  ExpectMistake("", 1, "needs a topic");
  ExpectMistake("about: x\ntopics: []", 2, "needs a topic");
  ExpectMistake("topics:\n- a\n- 订单", 3, "only ASCII letters");
  ExpectMistake("topics: [a, a]", 1, "two topics");
  ExpectMistake("topics: [TBW102]", 1, "reserved by RocketMQ");
  ExpectMistake("topics: ['%RETRY%a']", 1, "reserved by RocketMQ");
  ExpectMistake("topics: [hotfire-probe]", 1, "reserved by Hotfire");
  ExpectMistake("topics: [a, b]\nproducers:\n  shop:", 3, "needs a 'topic'");
  Expect("producers: {app: }\nconsumers:\n  app:", "both a producer and a consumer");
  Expect("consumers:\n  admin:", "reserved by Hotfire");
  Expect("producers:\n  broker-a:", "both a broker and a producer");
}

TEST(Mistakes, Steps) {
  ExpectStep("at: 5s", "this step does nothing");
  ExpectStep("kill: broker-a-0, stop: namesrv-0", "cannot both kill and stop");
  ExpectStep("at: 61s, kill: broker-a-0", "comes after the end");
  ExpectStep("kill: broker-a.slave", "'replicas' above 1");
  ExpectStep("flip-bit: broker-a-0, for: 1s", "cannot be undone");
  ExpectStep("fill-disk: broker-a-0, to: 88", "is not a percentage");
  ExpectStep("heal: broker-a-0", "only 'all'");
  ExpectStep("partition: [[broker-a-0, namesrv-0]]", "two or more sides");
  ExpectStep("partition: [[broker-a-0], []]", "two or more sides");
  ExpectStep("partition: [broker-a-0, broker-a.master]", "on two sides");
  ExpectStep("partition: [broker-a-0, namesrv-0, orders-consumer-0], one-way: yes", "just two");
  ExpectStep("slow-link: [broker-a-0]", "takes two nodes");
  ExpectStep("slow-link: [broker-a-0, namesrv-0], bandwidth: 0B/s", "above 0");
  ExpectStep("lose-reply: update-offset", "has no reply");
  ExpectStep("lose-reply: send, count: 0", "at least 1");
  ExpectStep("resize-topic: orders", "needs 'to'");
  ExpectStep("resize-topic: order, to: 2", "did you mean 'orders'?");
  ExpectStep("reset-offset: orders-producer, to: 1s", "unknown consumer group");
  ExpectStep("reset-offset: orders-consumer, to: 10", "needs a unit");
  ExpectStep("kill: broker-a-0, nth: 2", "needs a fault point");
  ExpectStep("kill: broker-a-0, when: store.sample, nth: 0", "counts from 1");
  ExpectStep("kill: namesrv-0, when: store.sample", "name a broker with 'on'");
  ExpectStep("kill: orders-producer-0, when: client.sample", "name a push consumer with 'on'");
  ExpectStep("lose-reply: send, when: store.sample", "'on' must say");
  Expect("steps:\n- at: 5s\n  for: 1s\n  kill: nobody", "unknown node");
}

TEST(Mistakes, Typing) {
  Expect("duration: 5s\nduration: 6s", "duplicate key 'duration', first given on line 2");
  Expect("---\ntopics: [b]", "second YAML document");
  Expect("cluster:\n\treplicas: 2", "indented with a tab");
  Expect("cluster: {replicas\uff1a2}", "full-width colon");
  Expect("cluster: {replicas:2}", "space after the colon");
  ExpectStep("kill:broker-a-0", "space after the colon");
  Expect("producers: {shop: {rate: 1/s, size: 1,024}}", "a comma ends a value");
  Expect("consumers: {billing: {filter: *}}", "bare '*'");
  Expect("expect: {acked: >1000}", "put a comparison in quotes");
  Expect("expect: {acked: \u201c>1000\u201d}", "curly quotes");
  Expect("about: Test: a kill", "second ': '");
  Expect("about: caf\xe9", "save the file as UTF-8");
  Expect("about: !secret x", "has no meaning here");
  Expect("cluster: &loop {config: *loop}", "inside its own anchor");
  ExpectMistake("about:\u00a0x\ntopics: [a]\n", 2, "line 1 has a no-break space");
  ExpectMistake("```yaml\ntopics: [a]\n```\n", 1, "Markdown fence");
  ExpectMistake("# A comment.\rtopics: [a]\r", 1, "CR alone");
  ExpectMistake(",", 1, "not valid YAML");
}

TEST(Mistakes, AnOpenQuoteDoesNotSwallowTheRestOfTheFile) {
  for (const char* ending : {"", "\n", "\r\n", "\n\n  \n"}) {
    for (const char quote : {'"', '\''}) {
      ExpectMistake(fmt::format("topics: [a]\nabout: {}x\nrequire: [no-loss]{}", quote, ending), 3,
                    "the file ends inside quotes (line 2 opens a quote");
    }
  }
}

// `pattern` is accepted with `most` for its {}, and refused with `past`.
void ExpectEdge(std::string_view pattern, std::string_view most, std::string_view past,
                std::string_view cause) {
  const auto with = [&](std::string_view value) {
    return std::string(pattern).replace(pattern.find("{}"), 2, value);
  };
  EXPECT_NO_THROW(Read(WithTopic(with(most)))) << with(most).substr(0, 300);
  Expect(with(past), cause);
}

TEST(Limits, EachIsReachedAndNotPassed) {
  ExpectEdge("cluster: {nameservers: {}}", "32", "33", "from 1 to 32");
  ExpectEdge("cluster: {groups: {}}", "128", "4294967297", "from 1 to 128");
  ExpectEdge("cluster: {replicas: {}}", "16", "17", "from 1 to 16");
  ExpectEdge("cluster: {replicas: {}}", "1", "0", "from 1 to 16");
  ExpectEdge("cluster: {disk: {}}", "64KiB", "65535", "from 64KiB to 16TiB");
  ExpectEdge("cluster: {disk: {}}", "16TiB", "17TiB", "from 64KiB to 16TiB");
  ExpectEdge("consumers: {c: {count: {}}}", "997", "998", "1000 nodes");
  ExpectEdge("consumers: {c: {takes: {}}}", "1h", "1h1us", "from 0s to 1h");
  ExpectEdge("producers: {{}: }", std::string(255, 'p'), std::string(256, 'p'), "1 to 255");
  ExpectEdge("consumers: {{}: }", std::string(120, 'c'), std::string(121, 'c'), "retry topic");
  ExpectEdge("producers: {p: {delay: {}}}", "3d", "3d1ms", "timerMaxDelaySec");
  ExpectEdge("producers: {p: {batch: {}, size: 1}}", "10000", "10001", "from 1 to 10000");
  ExpectEdge("producers: {p: {rate: 1000000/s, messages: {}}}", "10000000", "10000001", "messages");
  ExpectEdge("cluster: {disk: {}}\nproducers: {p: {size: 1MiB, rate: 999/s}}", "8GiB", "9GiB",
             "8GiB of log");
  ExpectEdge("steps: {resize-topic: orders, to: {}}", "1024", "1025", "from 1 to 1024");
  ExpectEdge("producers: []\nduration: {}", "30d", "30d1us", "30 days");
  ExpectEdge("duration: {}", "1us", "0s", "above 0s");
  ExpectEdge("duration: 1s\nproducers: {p: {rate: {}/s}}", "1000000", "1000001", "1000000/s");
  ExpectEdge("producers: {p: {rate: {}/min}}", "10000000", "10000001", "10000000 messages");
  ExpectEdge("producers: {p: {size: {}}}", "4MiB", "4194305", "maxMessageSize");
  ExpectEdge("producers: {p: {size: {}}}", "1B", "0B", "at least 1B");
  ExpectEdge("producers: {p: {size: 1MiB, rate: {}/min}}", "8000", "8192", "8GiB of log");
  ExpectEdge("cluster: {config: {mappedFileSizeCommitLog: 1024}}\nproducers: {p: {size: {}}}",
             "718", "719", "mappedFileSizeCommitLog");
  ExpectEdge("producers: {p: {rate: 10000000/min}}\nconsumers: {{}}", Repeated("c{0}: ,", 5),
             Repeated("c{0}: ,", 6), "50000000 deliveries");
  ExpectEdge("steps: {kill: broker-a-0, for: {}}", "30d", "31d", "30 days");
  ExpectEdge("steps: {slow-disk: broker-a-0, by: {}}", "0s", "-1s", "from 0s to 1h");
  ExpectEdge("steps: {clock: broker-a-0, by: {}}", "-3650d", "-3651d", "3650 days");
  ExpectEdge("steps: {clock: broker-a-0, drift: {}}", "50%", "51%", "-50% to 50%");
  ExpectEdge("steps: [{}]", Repeated("heal: all,", 10'000), Repeated("heal: all,", 10'001),
             "10000 steps");
}

TEST(Limits, ARecordFitsASegmentWithItsProperties) {
  const std::string small = "cluster: {config: {mappedFileSizeCommitLog: 1024}}\n";
  constexpr std::string_view kCause = "segment of mappedFileSizeCommitLog";
  ExpectEdge(small + "producers: {p: {batch: 2, size: {}}}", "206", "207", kCause);
  ExpectEdge(small + "producers: {p: {transaction: , size: {}}}", "411", "412", kCause);
  ExpectEdge(small + "producers: {p: {size: {}}}\nconsumers: {c: {fails: 1%}}", "416", "417",
             kCause);
}

TEST(Limits, Topics) {
  const std::string idle = "producers: {}\nconsumers: {}\ncluster: {groups: 64}\ntopics: ";
  EXPECT_NO_THROW(Read(idle + "{a: {queues: 1024}}"));
  ExpectMistake(idle + "{a: {queues: 1025}}", 4, "from 1 to 1024");
  ExpectMistake(idle + "{a: {queues: 1024}, b: {queues: 1}}", 4, "65536 queues");
  EXPECT_NO_THROW(Read(idle + "[" + Repeated("t{0}: {{queues: 1}},", 1000) + "]"));
  ExpectMistake(idle + "[" + Repeated("t{0},", 1001) + "]", 4, "1000 topics");
  EXPECT_NO_THROW(Read(idle + std::string(127, 't')));
  ExpectMistake(idle + std::string(128, 't'), 4, "1 to 127");
}

TEST(Limits, Files) {
  std::string largest = WithTopic("");
  largest.resize(limits::kFileBytes, '#');
  EXPECT_NO_THROW(Read(largest));
  ExpectMistake(largest + "#", 1, "limit of 2MiB");
  Expect("about: " + std::string(100, '[') + std::string(100, ']'), "nested deeper");
  std::string doubling = "about: [&a0 x";
  for (int level = 1; level < 10; ++level) {
    doubling += fmt::format(", &a{} [{}]", level, Repeated(fmt::format("*a{},", level - 1), 10));
  }
  Expect(doubling + "]", "aliases expanded");
  Expect("about: [&a " + std::string(100'000, 'x') + Repeated(", *a", 100) + "]", "8MiB");
}

}  // namespace
}  // namespace hotfire::scenarios
