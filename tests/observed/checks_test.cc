// A short history on each side of each check and excuse, and the mistakes that a file can hold.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <sstream>

#include "hotfire/model/observed/judge.h"
#include "hotfire/scenarios/observe/history_file.h"

namespace hotfire::scenarios {
namespace {

using model::observed::History;

sim::StatusOr<History> Parse(std::string text) {
  std::ranges::replace(text, '\'', '"');
  std::istringstream in(text);
  return ReadHistory(in, "h");
}

// "send id=a offset=0; ..." stands for JSON lines. The topic is t and the group g, unless given.
std::string Lines(std::string_view story) {
  std::string text = story.starts_with("history") ? "" : "{'type':'history','format':1}\n";
  std::istringstream lines{std::string(story)};
  for (std::string line; std::getline(lines, line, ';');) {
    std::istringstream words(line);
    std::string type;
    words >> type;
    const auto imply = [&](std::string_view types, const std::string& key, const char* value) {
      if (types.find(" " + type + " ") == types.npos || line.find(key + "=") != line.npos) return;
      text += fmt::format(",'{}':'{}'", key, value);
    };
    text += fmt::format("{{'type':'{}'", type);
    imply(" history ", "format", "1");
    imply(" send subscribe commit query seek skip queue-end delete-topic ", "topic", "t");
    imply(" subscribe deliver consumed ack send-back commit query seek skip ", "group", "g");
    for (std::string word; words >> word;) {
      const size_t mark = word.find('=');
      text += fmt::format(",'{}':'{}'", word.substr(0, mark), word.substr(mark + 1));
    }
    text += "}\n";
  }
  return text;
}

// The invariants that are broken, and then each excuse with a '+'.
std::string Outcome(const std::string& story) {
  const sim::StatusOr<History> history = Parse(Lines(story));
  if (!history.ok()) return history.status().ToString();
  const model::Verdict verdict = model::observed::Judge(*history).verdict;
  std::vector<std::string> words;
  words.reserve(verdict.violations.size());
  for (const auto& violation : verdict.violations) words.emplace_back(NameOf(violation.invariant));
  for (size_t excuse = 0; excuse < model::kExcuses.size(); ++excuse) {
    if (verdict.excused[excuse] > 0)
      words.push_back("+" + std::string(model::kExcuses[excuse].name));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

void Expect(std::initializer_list<std::pair<std::string, std::string_view>> cases) {
  for (const auto& [story, outcome] : cases) EXPECT_EQ(Outcome(story), outcome) << story;
}

class Observed : public testing::Test {
 public:
  const std::string kOpen = "history drained=false;";
  const std::string kA = "send id=a offset=0;";
  const std::string kAB = kA + "send id=b offset=1;";
  const std::string kGetA = "deliver id=a offset=0;";
  const std::string kGetB = "deliver id=b offset=1;";
};

TEST_F(Observed, AMessageIsLostOnceItsGroupHasPassedItOrDrained) {
  Expect({
      {kAB + kGetA + kGetB, ""},
      {kAB + kGetA, "no-loss"},
      {kOpen + kAB + kGetA, ""},
      {kOpen + kAB + kGetB, "no-loss"},
      {kOpen + kAB + kGetB + kGetA, ""},
      {kOpen + kAB + kGetA + "commit offset=1", ""},
      {kOpen + kAB + kGetA + "commit offset=2", "no-loss"},
      {kOpen + kAB + "skip offset=1", "no-loss"},
      {kAB + "seek offset=1;" + kGetB, ""},
      {kA + "subscribe from_last=true;send id=b offset=1;" + kGetB, ""},
      {"send id=a offset=0 result=stored;send id=b offset=1;" + kGetB, ""},
      {"subscribe;send id=a", "no-loss"},
      {"subscribe topic=u;send id=a", ""},
      {kAB + "delete-topic;" + kGetB, ""},
      {kOpen + kAB + "deliver id=b offset=1 pop=true", ""},
      {kA + "deliver id=a pop=true", "no-loss"},
      {kA + "deliver id=a pop=true;ack id=a", ""},
  });
}

TEST_F(Observed, FiltersDecideWhatIsOwed) {
  const std::string tagged = "send id=a offset=0 tag=x;send id=b offset=1 tag=y;";
  const std::string skip = "deliver id=b offset=1 client=1;";
  const std::string two = "subscribe client=1 filter=y;subscribe client=2 filter=x||y;";
  Expect({
      {"subscribe filter=y;" + tagged + kGetB, ""},
      {"subscribe filter=x||y;" + tagged + kGetB, "no-loss"},
      {"subscribe sql=true;" + tagged + kGetB, ""},
      {kOpen + two + tagged + skip + "commit client=2 queue=1 offset=0", "+mixed-subscriptions"},
      {kOpen + two + tagged + skip, ""},
  });
}

TEST_F(Observed, EachBroadcastingMemberIsOwedEveryMessage) {
  const std::string start =
      "subscribe client=1 broadcasting=true;subscribe client=2 broadcasting=true;send id=a;"
      "consumed id=a client=1;";
  Expect({
      {start + "consumed id=a client=2", ""},
      {start, "no-loss"},
      {start + "consumed id=a client=2 result=failed", "+broadcast-drop"},
  });
}

TEST_F(Observed, LogLossNeedsAFaultWithinItsBound) {
  const std::string reuse = ";send id=b offset=0;deliver id=b offset=0";
  const std::string power = "fault kind=power-loss node=broker-a-0 at=";
  const std::string both = "no-loss stable-offsets";
  const std::string safe = "settings enableControllerMode=true allAckInSyncStateSet=true ";
  Expect({
      {kA + "subscribe" + reuse, both},
      {kOpen + "send id=a offset=0;send id=b offset=0", both},
      {kA + power + "12s" + reuse, "+unflushed-tail"},
      {kA + power + "13s" + reuse, both},
      {kA + "fault kind=pause at=1s until=13s;" + power + "13s" + reuse, "+unflushed-tail"},
      {power + "0;send id=a offset=0" + reuse, both},
      {kA + "fault kind=power-loss node=broker-b-0" + reuse, both},
      {"settings flushDiskType=SYNC_FLUSH;" + kA + power + "1" + reuse, both},
      {"settings flushDiskType=SYNC_FLUSH;send id=a offset=0 wait=false;" + power + "1" + reuse,
       "+unflushed-tail"},
      {"history require=no-loss;" + kA + power + "1" + reuse, "no-loss +unflushed-tail"},
      {kA + "fault kind=kill" + reuse, both},
      {kA + "fault kind=wipe-disk at=1h" + reuse, "+wiped-disk"},
      {kA + "fault kind=flip-bit" + reuse, "+bit-flip"},
      {"settings enableControllerMode=true;" + kA + "fault kind=kill" + reuse,
       "+unreplicated-tail"},
      {safe + "minInSyncReplicas=2;" + kA + "fault kind=kill" + reuse, both},
      {safe + "minInSyncReplicas=2;fault kind=isolate;send id=a offset=0" + reuse, "+set-shrank"},
      {kAB + "fault kind=cleanup;" + kGetB, "+cleanup"},
      {"fault kind=cleanup;" + kAB + kGetB, "no-loss"},
      {kAB + "reset group=g;" + kGetB, "+reset"},
      {kAB + "reset group=h;" + kGetB, "no-loss"},
      {"reset;send id=a offset=0 at=6s;send id=b offset=1;" + kGetB, "no-loss"},
      {kA + kGetA + "fault kind=wipe-disk;send id=b offset=0;commit offset=1",
       "+wiped-disk +offset-beyond-log"},
  });
}

TEST_F(Observed, AnExcuseNeedsAFaultOfTheRightNode) {
  const std::string pair = "settings replicas=2;subscribe;" + kA;
  const std::string early = "send id=a delay_level=2 client=p;fault kind=clock node=";
  Expect({
      {pair + "fault kind=power-loss node=broker-a-0", "+unflushed-tail"},
      {pair + "fault kind=power-loss node=broker-a.master", "+unflushed-tail"},
      {pair + "fault kind=power-loss broker=broker-a node=host7", "+unflushed-tail"},
      {pair + "fault kind=power-loss node=broker-a-1", "no-loss"},
      {pair + "fault kind=power-loss node=broker-a-1 broker=broker-a", "no-loss"},
      {pair + "fault kind=wipe-disk node=broker-a.slave", "no-loss"},
      {pair + "fault kind=cleanup node=broker-a-1", "no-loss"},
      {pair + "fault kind=pause node=broker-a-1 until=1h;fault kind=power-loss at=1h", "no-loss"},
      {pair + "fault kind=pause at=59m until=1h;fault kind=power-loss at=1h", "no-loss"},
      {pair + "fault kind=pause until=1s;fault kind=power-loss at=1h", "no-loss"},
      {kA + kGetA + "fault kind=kill node=broker-a-1;" + kGetA, "no-duplicates"},
      {early + "broker-a-0;deliver id=a at=4s", "+clock-step"},
      {early + "namesrv-0;deliver id=a at=4s", "not-early"},
      {early + "p;deliver id=a at=4s", "not-early"},
      {"send id=a delay=9s client=p;fault kind=clock node=p;deliver id=a at=4s", "+clock-step"},
      {"reset;send id=a offset=0 at=1h;fault kind=isolate;send id=b offset=1;" + kGetB, "no-loss"},
      {"reset;fault kind=isolate until=1h;send id=a offset=0 at=1h;send id=b offset=1;" + kGetB,
       "+reset"},
  });
}

TEST_F(Observed, AFailoverLosesOnlyWhatTheSettingsAllow) {
  const std::string elects = "subscribe;settings replicas=3 enableControllerMode=true";
  const std::string loose = elects + ";" + kA;
  const std::string safe =
      elects + " allAckInSyncStateSet=true minInSyncReplicas=2 flushDiskType=SYNC_FLUSH;" + kA;
  const std::string power = "fault kind=power-loss node=broker-a-1 at=";
  const std::string wipe = "fault kind=wipe-disk node=broker-a-2 at=1h";
  const std::string kill = ";fault kind=kill node=broker-a-0";
  Expect({
      {loose + "fault kind=kill node=broker-a-1 at=1s", "+unreplicated-tail"},
      {loose + "fault kind=isolate node=controller-0", "+unreplicated-tail"},
      {loose + "fault kind=kill node=broker-a-0 at=3s", "no-loss"},
      {loose + "fault kind=kill node=c1", "no-loss"},
      {loose + "fault kind=kill node=broker-b-0", "no-loss"},
      {loose + wipe, "no-loss"},
      {elects + " enableElectUncleanMaster=true;" + kA + wipe, "+wiped-disk"},
      {elects + " enableElectUncleanMaster=true;" + kA + "fault kind=kill at=1h",
       "+unclean-election"},
      {safe + wipe, "no-loss"},
      {safe + "fault kind=wipe-disk node=broker-a at=1h", "+wiped-disk"},
      {safe + "fault kind=kill node=broker-a-1 until=2h;" + wipe, "+wiped-disk"},
      {safe + power + "1", "no-loss"},
      {safe + power + "1" + kill, "+unflushed-replica"},
      {safe + power + "1h", "no-loss"},
      {safe + power + "1h" + kill, "no-loss"},
      {safe + "fault kind=power-loss at=1", "+unflushed-replica"},
      {safe + "fault kind=power-loss at=1h", "no-loss"},
      {"fault kind=kill node=c1;" + safe, "no-loss"},
      {"fault kind=kill node=broker-a-1;" + safe, "+set-shrank"},
  });
}

TEST_F(Observed, AMessageIsLostOnceItsQueueEndsBeforeIt) {
  const std::string open = kOpen + kAB + kGetA;
  const std::string end = "queue-end offset=1 at=5s";
  const std::string elects = "settings replicas=2 enableControllerMode=true;";
  Expect({
      {open + end, "no-loss"},
      {open + "queue-end offset=2 at=5s", ""},
      {open + "queue-end offset=1 at=1s", ""},
      {open + "fault kind=power-loss at=1;queue-end offset=1 at=2", "+unflushed-tail"},
      {open + kGetB + end, ""},
      {open + end + ";" + kGetB, ""},
      {open + end + ";queue-end offset=2", ""},
      {open + end + ";send id=c offset=2", ""},
      {open + "fault kind=disk-full until=5s;" + end, ""},
      {open + "fault kind=pause until=5s;" + end, ""},
      {open + elects + end, "no-loss"},
      {open + elects + "fault kind=kill node=broker-a-1;" + end, ""},
      {open + elects + "fault kind=kill node=broker-a-0;" + end + " other_replica=true",
       "+unreplicated-tail"},
  });
  const History wiped =
      Parse(Lines(kOpen + "send id=a offset=0 answered=0;send id=b offset=1 answered=0;" +
                  "fault kind=wipe-disk;send id=c offset=0 at=1s"))
          .value();
  EXPECT_EQ(model::observed::Judge(wiped).verdict.counts.lost, 2);
}

TEST_F(Observed, APoppedMessageStaysInvisible) {
  const std::string pop = kA + "deliver id=a pop=true invisible=30s;";
  const std::string again = "deliver id=a pop=true at=1s;ack id=a";
  Expect({
      {pop + again, "not-early"},
      {pop + "deliver id=a pop=true at=29s;ack id=a", ""},
      {pop + "send-back id=a;" + again, ""},
      {"subscribe orderly=true;" + pop + again, ""},
      {"send id=a result=unknown;" + pop + again, ""},
      {pop + "fault kind=kill node=broker-a-0;" + again, "+unsaved-offsets"},
      {pop + "fault kind=kill node=c1;" + again, "not-early"},
  });
}

TEST_F(Observed, ADuplicateNeedsACause) {
  const std::string copy = "deliver id=a offset=1";
  const std::string half = "send id=a transaction=true;end-transaction id=a outcome=commit;";
  const std::string by_one = kA + "deliver id=a offset=0 client=1;";
  const std::string by_two = "deliver id=a offset=0 client=2";
  const std::string pop = "deliver id=a pop=true invisible=30s;";
  Expect({
      {kA + kGetA + kGetA, "no-duplicates"},
      {kA + "consumed id=a;consumed id=a", "no-duplicates"},
      {kA + "consumed id=a;consumed id=a group=h", ""},
      {kA + "consumed id=a result=failed;consumed id=a", ""},
      {kA + kGetA + kGetA + "consumed id=a", ""},
      {"send id=a result=unknown;send id=a offset=1;" + kGetA + copy, "+send-retry"},
      {"send id=a result=unknown;send id=a offset=0;" + kGetA + kGetA, "no-duplicates"},
      {"send id=a result=rejected;send id=a;" + kGetA + copy, "no-duplicates"},
      {by_one + by_two, "no-duplicates"},
      {by_one + "seek offset=0 client=2;" + by_two, "+rebalance"},
      {by_one + "seek offset=1 client=2;" + by_two, "no-duplicates"},
      {by_one + "fault kind=kill node=1;" + by_two, "+rebalance"},
      {kA + kGetA + "seek offset=0;" + kGetA, "+reset"},
      {kA + "seek offset=0;" + kGetA + kGetA, "no-duplicates"},
      {kA + kGetA + "reset;" + kGetA, "+reset"},
      {kA + "reset;" + kGetA + kGetA, "no-duplicates"},
      {kA + kGetA + "fault kind=kill broker=broker-a;" + kGetA, "+unsaved-offsets"},
      {by_one + "commit offset=1;fault kind=kill node=1;" + by_two, "no-duplicates"},
      {kA + kGetA + "commit offset=1;fault kind=kill at=10s;" + kGetA, "+unsaved-offsets"},
      {kA + kGetA + "commit offset=1;fault kind=kill at=12s;" + kGetA, "no-duplicates"},
      {kA + kGetA + "fault kind=stop broker=broker-a;" + kGetA, "no-duplicates"},
      {half + kGetA + copy, "no-duplicates"},
      {half + "end-transaction id=a outcome=commit;" + kGetA + copy, "+repeated-commit"},
      {"send id=a delay_level=1;" + kGetA + copy, "no-duplicates"},
      {"send id=a delay_level=1;" + kGetA + "fault kind=kill;" + copy, "+unsaved-delays"},
      {kA + "consumed id=a;send-back id=a;consumed id=a retries=1", "+failed-send-back"},
      {kA + pop + pop + "ack id=a", ""},
      {kA + pop + "ack id=a;" + pop + "ack id=a", "no-duplicates"},
      {kA + pop + "ack id=a at=31s;" + pop + "ack id=a", "+invisible-timeout"},
      {"send id=a offset=0 body=x;send id=a offset=1 body=y;" + kGetA + copy, ""},
  });
}

TEST_F(Observed, WhatIsDeliveredWasSentAndReleased) {
  const std::string half = "send id=a transaction=true;";
  Expect({
      {"deliver id=a", "no-phantoms"},
      {"consumed id=a", "no-phantoms"},
      {"deliver id=a;send id=a at=5s", "no-phantoms"},
      {"deliver id=a;send id=a at=1", ""},
      {"subscribe filter=x;send id=a tag=y;consumed id=a", "no-phantoms"},
      {"subscribe filter=x||y;send id=a tag=y;consumed id=a", ""},
      {"subscribe filter=x;send id=a tag=y;deliver id=a", ""},
      {"send id=a result=rejected;deliver id=a", "no-phantoms"},
      {"send id=a result=unknown;deliver id=a", ""},
      {"send id=a;deliver id=a topic=u", "no-phantoms"},
      {"send id=a body=x;deliver id=a body=y", "no-phantoms"},
      {"send id=a body=x;fault kind=flip-bit;deliver id=a body=y", "+bit-flip"},
      {"send id=a body=x;fault kind=power-loss torn=true;deliver id=a body=y", "+torn-record"},
      {"send id=a body=x;fault kind=power-loss;deliver id=a body=y", "no-phantoms"},
      {kA + "deliver id=a offset=1", "dense-offsets"},
      {"send id=a offset=1 answered=1;send id=b offset=0 at=2", "dense-offsets"},
      {"send id=a offset=1 answered=3;send id=b offset=0 at=2", ""},
      {half + "deliver id=a", "transaction-isolation"},
      {half + "end-transaction id=a outcome=rollback;deliver id=a", "transaction-isolation"},
      {half + "fault kind=power-loss;deliver id=a", "+half-reused"},
      {half + "end-transaction id=a outcome=commit;deliver id=a", ""},
      {half + "subscribe;end-transaction id=a outcome=commit", "no-loss transactions-resolve"},
      {half + "subscribe;end-transaction id=a outcome=rollback", ""},
      {"send id=a delay_level=2;deliver id=a at=4s", "not-early"},
      {"send id=a delay_level=2;deliver id=a at=5s", ""},
      {"send id=a delay=10s;deliver id=a at=8s", "not-early"},
      {"send id=a delay=10s;deliver id=a at=9s", ""},
      {"send id=a delay=10s;fault kind=clock;deliver id=a at=8s", "+clock-step"},
  });
}

TEST_F(Observed, ARetryFollowsASendBack) {
  const std::string back = kA + kGetA + "send-back id=a delay=10s max_retries=1;";
  Expect({
      {back + "deliver id=a retries=1 at=10s", ""},
      {back + "deliver id=a retries=1 at=9s", "bounded-retries"},
      {back + "deliver id=a retries=2 at=1h", "bounded-retries"},
      {back, "no-loss"},
      {kA + kGetA + "send-back id=a dead_letter=true", ""},
      {kA + "deliver id=a retries=1", "bounded-retries"},
  });
}

TEST_F(Observed, CommitsAreSafeAndDoNotGoBack) {
  const std::string done = kAB + kGetA + kGetB + "commit offset=2;";
  const std::string kill = "fault kind=kill broker=broker-a at=";
  const std::string open = kOpen + kAB + kGetA + kGetB + "consumed id=b;";
  Expect({
      {done + "query offset=2", ""},
      {done + "query offset=3", "monotonic-commits"},
      {done + "query offset=1", "monotonic-commits"},
      {done + kill + "10s;query offset=1", "+unsaved-offsets"},
      {done + kill + "12s;query offset=1", "monotonic-commits"},
      {done + "query offset=1 other_replica=true", "+unsynced-offsets"},
      {done + "commit offset=1", "monotonic-commits"},
      {done + "commit offset=1 client=2", "+stale-owner"},
      {done + "reset;commit offset=1", "+reset"},
      {open + "commit offset=2", "no-loss safe-commits"},
      {open + "commit offset=0", ""},
      {open + "send-back id=a;commit offset=2", ""},
  });
}

TEST_F(Observed, OnlyAnOrderlyGroupKeepsOrder) {
  const std::string orderly = "subscribe orderly=true;";
  const std::string swapped = "consumed id=b;consumed id=a";
  const std::string apart = "send id=b key=k queue=1 offset=0;";
  Expect({
      {orderly + kAB + "consumed id=a;consumed id=b", ""},
      {orderly + kAB + swapped, "order"},
      {orderly + kAB + kGetB + kGetA, "order"},
      {kAB + swapped, ""},
      {orderly + "send id=a key=k;send id=b key=l;" + swapped, ""},
      {orderly + "send id=a answered=5;send id=b at=4;" + swapped, ""},
      {orderly + kAB + kGetB + "seek offset=0;" + kGetA, "+rebalance"},
      {orderly + "send id=a key=k offset=0;" + apart + swapped, "order"},
      {orderly + "send id=a key=k offset=0;fault kind=resize-topic;" + apart + swapped,
       "+queues-changed"},
  });
}

TEST(HistoryFile, ReadsAFileHoweverItWasSaved) {
  const auto history = Parse(
      "\xEF\xBB\xBF{'type':'history','format':1}\r\n\r\n \t\n"
      "{'at':2.5,'type':'deliver','id':7,'group':'g','offset':null,'note':'later'}\r\n"
      "{ 'type': 'send', 'at': 1e0, 'id': '7', 'topic': 't', 'offset': 3.0 }");
  ASSERT_TRUE(history.ok()) << history.status();
  ASSERT_EQ(history->events.size(), 2);
  EXPECT_EQ(history->events[0].offset, 3);
  EXPECT_EQ(history->events[1].line, 4);
  EXPECT_EQ(model::observed::Judge(*history).verdict.counts.consumed, 1);
}

TEST(HistoryFile, NamesTheLineAndTheCauseOfAMistake) {
  const std::string head = "{'type':'history','format':1}\n";
  const std::string send = head + "{'type':'send','id':'a','topic':'t'";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "h:1: the file is empty"},
           {head, "h:1: the history is empty"},
           {"{'type':'send'}", "h:1: a history must begin with"},
           {"{'type':'history','format':2}", "h:1: this program reads format 1, not 2"},
           {head + head, "h:2: a second history"},
           {Lines("history served=true;send id=a"), "h:2: the file is cut off"},
           {send, "h:2: the line is cut off"},
           {send + ",'tag':'x", "h:2: the line is cut off"},
           {send + ",}", "h:2: this is not JSON, at column 37"},
           {send + ",'ofset':1}", "h:2: 'send' has no key 'ofset'; did you mean 'offset'?"},
           {send + ",'offset':-1}", "h:2: 'offset' takes a whole number"},
           {send + ",'at':'soon'}", "h:2: 'at' takes milliseconds"},
           {send + ",'at':2,'answered':1}", "h:2: 'answered' is earlier than 'at'"},
           {send + ",'id':'b'}", "h:2: 'id' is given twice"},
           {send + ",'tag':['x']}", "h:2: 'tag' takes no list"},
           {send + ",'result':'okay'}", "h:2: 'send' has no result 'okay'"},
           {head + "[1]", "h:2: each line must be one JSON object"},
           {head + std::string(2 << 20, ' '), "h:2: the line is over 1 MiB"},
           {Lines("sned"), "h:2: there is no type 'sned'; did you mean 'send'?"},
           {Lines("deliver"), "h:2: 'deliver' needs 'id'"},
           {Lines("fault kind=kil"), "h:2: there is no fault 'kil'; did you mean 'kill'?"},
           {Lines("settings flushDiskType=x"), "h:2: flushDiskType takes"},
       }) {
    const sim::Status status = Parse(text).status();
    EXPECT_EQ(sim::MessageOf(status).substr(0, message.size()), message);
  }
}

}  // namespace
}  // namespace hotfire::scenarios
