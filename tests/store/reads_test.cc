// Filters, and the ways to put, find and delete messages.
#include <gmock/gmock.h>

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/tests/store/rig.h"

namespace hotfire::broker {
namespace {

using testing::HasSubstr;

Filter Sql(std::string_view text) { return Filter::Parse(FilterType::kSql92, text).value(); }
Filter Tags(std::string_view text) { return Filter::Parse(FilterType::kTag, text).value(); }

std::string Mistake(std::string_view text) {
  return std::string(sim::MessageOf(Filter::Parse(FilterType::kSql92, text).status()));
}

std::string Repeat(std::string_view text, int count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

TEST(Filter, ComparesTagCodesAndThenTags) {
  const Filter filter = Tags(" Aa || c ||");
  EXPECT_TRUE(filter.MayMatch(JavaHash("BB")));  // The hash of "Aa" too.
  EXPECT_FALSE(filter.Matches(Properties("TAGS=BB")));
  EXPECT_TRUE(filter.Matches(Properties("TAGS=c")));
  EXPECT_FALSE(filter.MayMatch(0));
  EXPECT_TRUE(Tags("*").MayMatch(0) && Tags("").Matches(""));
  EXPECT_FALSE(Filter::Parse(FilterType::kTag, " || ").ok());
}

TEST(Filter, HasThreeTruthValues) {
  const std::string properties = Properties("TAGS=x,n=5,m=10,f=1.5,s=it's,b=TRUE,big=3000000000");
  const auto holds = [&](const std::string& text) { return Sql(text).Matches(properties); };
  for (const std::string text : {"TAGS = 'x'",
                                 "n<>6",
                                 "n >= 5 and n <= 5L",
                                 "n < m",
                                 "n > -1",
                                 "f > .5e0",
                                 "b = true",
                                 "s = 'it''s'",
                                 "big > 2147483648",
                                 "n BETWEEN 5 AND 6",
                                 "n NOT BETWEEN 6 AND 7",
                                 "TAGS IN ('w', 'x')",
                                 "TAGS NOT IN ('w')",
                                 "no IS NULL",
                                 "n IS NOT NULL",
                                 "s CONTAINS 't'",
                                 "s STARTSWITH 'it'",
                                 "s NOT ENDSWITH 'it'",
                                 "no = 1 OR n = 5",
                                 "n = 5 OR n = 1 AND n = 2",
                                 "n = 5 OR s > 1",
                                 "n /* five */ = -- so\n 5"}) {
    EXPECT_TRUE(holds(text)) << text;
  }
  for (const std::string text :
       {"n = 6", "tags IS NOT NULL", "no = 1 AND n = 6", "1 = no", "b", "no CONTAINS 'a'",
        "no NOT CONTAINS 'a'", "s CONTAINS ''", "NOT n = 5"}) {
    EXPECT_TRUE(!holds(text) && holds("NOT (" + text + ")")) << text;
  }
  // Unknown, or not comparable: neither it nor its opposite holds.
  for (const std::string text :
       {"no = 1", "no <> 1", "no > 1", "no IN ('a')", "no = 1 AND n = 5", "no = 1 OR n = 6", "NULL",
        "f > 1", "big > 1", "s > 1 OR n = 5", "TRUE = b"}) {
    EXPECT_TRUE(!holds(text) && !holds("NOT (" + text + ")")) << text;
  }
}

TEST(Filter, SaysWhereAConditionIsWrong) {
  EXPECT_EQ(Mistake("a = "), "column 5: expected a property or a value");
  EXPECT_EQ(Mistake("a != 1"), "column 3: write <> or NOT in place of !");
  EXPECT_EQ(Mistake("a = 'b"), "column 5: this text has no closing quote");
  for (const char* text :
       {"", "1", "(a = 1", "a LIKE 'b'", "a = NULL", "a > 'b'", "a IN (1)", "'a' IN ('a')",
        "a BETWEEN 2 AND 1", "a NOT", "a > 9223372036854775808", "a > 1e999", "a = \"b\""}) {
    EXPECT_THAT(Mistake(text), HasSubstr("column")) << text;
  }
}

TEST(Filter, BoundsDepthButNotLength) {
  EXPECT_THAT(Mistake(Repeat("(", 100'000)), HasSubstr("deep"));
  EXPECT_THAT(Mistake(Repeat("NOT ", 100'000)), HasSubstr("deep"));
  EXPECT_THAT(Mistake("a" + Repeat(" IS NULL", 100'000)), HasSubstr("deep"));
  EXPECT_TRUE(Sql(Repeat("a = 1 OR ", 10'000) + "a = 2").Matches(Properties("a=2")));
  EXPECT_TRUE(
      Sql(Repeat("-(", 45) + "a" + Repeat(" BETWEEN 1 AND 2)", 45) + " IS NULL").Matches(""));
}

struct Reads : testing::Test, Rig {};

TEST_F(Reads, AFilteredGetPassesAtMost800Entries) {
  settings = {};
  Start();
  for (int n = 0; n < 900; ++n) Put("t", std::to_string(n), fmt::format("n={0},TAGS=t{0}", n));
  const auto get = [&](int64_t offset, int64_t most, const Filter& filter) {
    sim::Buffer out;
    const int64_t passed =
        Await(store->Get(store->queue("t", 0), offset, most, out, &filter)).value();
    return std::pair(passed, Bodies(out.view()));
  };
  EXPECT_EQ(get(0, 32, Tags("t850")), std::pair(int64_t{800}, Texts{}));
  EXPECT_EQ(get(800, 32, Tags("t850")), std::pair(int64_t{100}, Texts{"850"}));
  EXPECT_EQ(get(0, 2, Sql("n > 99")), std::pair(int64_t{102}, Texts{"100", "101"}));
}

TEST_F(Reads, ABatchLiesInOneSegment) {
  Start();
  PutLarge(3);
  const std::string body = "b" + std::string(700, '.');
  std::vector<Record> batch(2, {.body = body, .topic = "t"});
  const Store::Placement placement = Await(store->PutBatch(batch)).value();
  EXPECT_EQ(placement.log_offset, 4096);
  EXPECT_EQ(placement.queue_offset, 3);
  EXPECT_EQ(batch[1].log_offset + batch[1].size(), placement.log_end);
  batch.resize(6, batch[0]);
  EXPECT_TRUE(absl::IsInvalidArgument(Await(store->PutBatch(batch)).status()));
  Start();
  EXPECT_EQ(Read("t"), (Texts{"0", "1", "2", "b", "b"}));
}

TEST_F(Reads, NoPartOfAFailedBatchComesBack) {
  settings = {};
  Start();
  Put("t", "first");
  disk.FillTo(Chance::Percent(100));
  const std::string body(1000, '.');
  std::vector<Record> batch(8, {.body = body, .topic = "t"});
  EXPECT_TRUE(absl::IsResourceExhausted(Await(store->PutBatch(batch)).status()));
  Start();
  EXPECT_EQ(Read("t"), Texts{"first"});
}

TEST_F(Reads, LookFindsOnlyTheStartsOfRecords) {
  Start();
  const uint64_t second = Put("t", "real").log_end;
  // The body is a record that names its own place, 88 bytes into the record that carries it.
  sim::Buffer forged;
  AppendRecord(forged, {.body_crc = Crc("x"),
                        .log_offset = static_cast<int64_t>(second + 88),
                        .body = "x",
                        .topic = "t"});
  Put("t", forged.view());
  std::vector<uint64_t> starts;
  for (uint64_t offset = 0; offset < 5000; ++offset) {
    const sim::Status status = Await(store->Look(offset)).status();
    if (status.ok()) starts.push_back(offset);
    EXPECT_TRUE(status.ok() || absl::IsNotFound(status)) << status;
  }
  EXPECT_EQ(starts, (std::vector<uint64_t>{0, second}));
  EXPECT_EQ(Bodies(Await(store->Look(0))->view()), Texts{"real"});
  EXPECT_TRUE(absl::IsNotFound(Await(store->Look(UINT64_MAX)).status()));
}

TEST_F(Reads, SearchByTimeIgnoresWhenFilesWereWritten) {
  Start();
  std::vector<int64_t> times;
  for (int n = 0; n < 12; ++n) {
    times.push_back(NowInMillis());
    PutLarge(1);
  }
  Rig slave;
  slave.Start();
  slave.world.RunFor(1h);
  CopyTo(slave);
  const ConsumeQueue& queue = slave.store->queue("t", 0);
  for (int n = 0; n < 12; ++n) {
    EXPECT_EQ(slave.Await(slave.store->SearchByTime(queue, times[n])).value(), n);
    EXPECT_EQ(slave.Await(slave.store->SearchByTime(queue, times[n] + 5)).value(), n + 1);
  }
}

TEST_F(Reads, FindByKeyJudgesEachRecord) {
  Start();
  Put("t", "twice", "UNIQ_KEY=Aa,KEYS=Aa  k Aa");
  Put("t", "same hash", "KEYS=BB");
  Put("u", "other topic", "KEYS=Aa");
  const int64_t middle = NowInMillis();
  world.RunFor(61s);
  Put("t", "late", "KEYS=k Aa");
  for (int start = 0; start < 2; ++start, Start()) {
    EXPECT_EQ(Find("t", "Aa"), (Texts{"late", "twice"}));
    EXPECT_EQ(Find("t", "Aa", 1), Texts{"late"});
    EXPECT_EQ(Find("t", "k", 9, 0, middle), Texts{"twice"});
    EXPECT_EQ(Find("t", "k", 9, middle), Texts{"late"});
    EXPECT_EQ(Find("t", ""), Texts{});
  }
}

TEST_F(Reads, TheIndexFileHasApachesLayout) {
  Start();
  Put("t", "a", "KEYS=k");
  world.RunFor(2s);
  const uint64_t offset = Put("t", "b", "KEYS=k").log_offset;
  ASSERT_EQ(Await(store->Close()), absl::OkStatus());
  const std::string path = disk.Paths("index/").at(0);
  EXPECT_THAT(path, testing::MatchesRegex("index/2027010100000[0-9]{4}"));
  const std::string file = disk.Peek(path);
  const auto word = [&](size_t at) { return LoadInteger<uint32_t>(&file.at(at)); };
  const uint32_t hash = ('t' * 31 + '#') * 31 + 'k';
  ASSERT_EQ(file.size(), 40 + 16 * 4 + 8 * 20);
  EXPECT_EQ((std::vector{word(28), word(32), word(36), word(40 + hash % 16 * 4)}),
            (std::vector<uint32_t>{static_cast<uint32_t>(offset), 1, 3, 2}));
  const size_t entry = 40 + 16 * 4 + 2 * 20;
  EXPECT_EQ((std::vector{word(entry), word(entry + 8), word(entry + 12), word(entry + 16)}),
            (std::vector<uint32_t>{hash, static_cast<uint32_t>(offset), 2, 1}));
}

TEST_F(Reads, ARunningIndexTakesLittleSpace) {
  settings = {};
  Start();
  for (int n = 0; n < 1000; ++n) Put("t", "b", fmt::format("UNIQ_KEY={}", n * 7919));
  world.RunFor(61s);
  EXPECT_EQ(Files("index/"), 1);
  EXPECT_LT(disk.usage().used, store->log().end() + (64 << 10));
}

TEST_F(Reads, TheIndexIsRebuiltAfterALogCutOrNewSettings) {
  Start();
  PutLarge(10);
  ASSERT_EQ(Await(store->Close()), absl::OkStatus());
  disk.Install("commitlog/00000000000000008192", std::string(4096, '\0'));
  Start();
  Put("t", "new", "KEYS=k");
  EXPECT_EQ(Find("t", "k", 3), (Texts{"new", "7", "6"}));
  settings.max_hash_slot_num = 5;
  Start();
  EXPECT_EQ(Find("t", "k").size(), 9);
  EXPECT_EQ(Hits("store.index-rebuilt"), 2);
}

TEST_F(Reads, AQueueOffsetThatIsTornToZeroCostsNoEntry) {
  constexpr size_t kQueueOffsetAt = 20;
  const std::string file = "commitlog/00000000000000000000";
  Start();
  Put("t", "first");
  ASSERT_EQ(Await(store->Close()), absl::OkStatus());
  Start();
  const Store::Placement torn = Put("t", "torn");
  std::string log = disk.Peek(file, 0, torn.log_end);
  log.replace(torn.log_offset + kQueueOffsetAt, 8, 8, '\0');
  log.resize(settings.mapped_file_size_commit_log);
  disk.Install(file, log);
  Start();
  EXPECT_EQ(Read("t"), (Texts{"first", "torn"}));
}

TEST_F(Reads, ADeletedTopicStartsAfreshHereAndOnASlave) {
  Start();
  const ConsumeQueue& queue = store->queue("t", 0);
  PutLarge(7);
  Put("t", "gone", "", 1);
  Put("u", "kept");
  ASSERT_EQ(Await(store->DeleteTopic("t")), absl::OkStatus());
  EXPECT_EQ(queue.max(), 0);
  EXPECT_EQ(Files("consumequeue/t/"), 0);
  EXPECT_EQ(Put("t", "new").queue_offset, 0);
  Put("t", "newer");
  Put("u", "last");
  Rig slave;
  slave.settings.broker_role = BrokerRole::kSlave;
  slave.Start();
  CopyTo(slave);
  for (int start = 0; start < 2; ++start, Start(), slave.Start()) {
    for (Rig* rig : {static_cast<Rig*>(this), &slave}) {
      EXPECT_EQ(rig->Read("t"), (Texts{"new", "newer"}));
      EXPECT_EQ(rig->Read("u"), (Texts{"kept", "last"}));
    }
    EXPECT_EQ(Read("t", 1), Texts{});
  }
}

TEST_F(Reads, AQueueOffsetThatIsDamagedIntoZeroCostsNoEntry) {
  constexpr uint64_t kQueueOffsetAt = 20;
  Start();
  Put("t", "a");
  const uint64_t second = Put("t", "b").log_offset;
  const auto file = Await(disk.Open(disk.Paths("commitlog/").front(), sim::OpenMode::kExisting));
  ASSERT_EQ(Await((*file)->Write(second + kQueueOffsetAt, std::string(8, '\0'))), absl::OkStatus());
  Rig slave;
  slave.settings.broker_role = BrokerRole::kSlave;
  slave.Start();
  CopyTo(slave);
  EXPECT_EQ(slave.Read("t"), (Texts{"a", "b"}));

  Put("t", "c");
  CopyTo(slave);
  for (int start = 0; start < 2; ++start, Start(), slave.Start()) {
    EXPECT_EQ(Read("t"), (Texts{"a", "b", "c"}));
    EXPECT_EQ(slave.Read("t"), (Texts{"a", "b", "c"}));
  }
}

TEST_F(Reads, ASlaveThatRestartsStillSeesAQueueBeginAgain) {
  Start();
  Put("t", "gone");
  Put("t", "gone");
  ASSERT_EQ(Await(store->DeleteTopic("t")), absl::OkStatus());
  Put("t", "new");
  Rig slave;
  slave.settings.broker_role = BrokerRole::kSlave;
  slave.Start();
  CopyTo(slave);
  slave.world.RunFor(2min);
  slave.Start();
  Put("t", "newer");
  CopyTo(slave);
  EXPECT_EQ(slave.Read("t"), (Texts{"new", "newer"}));
}

TEST_F(Reads, ADelayedEntryHoldsItsDueTime) {
  settings.message_delay_level = {1s, 5s};
  Rig slave;
  slave.settings = settings;
  Start();
  slave.Start();
  for (int32_t id = 0; id < 3; ++id) Put(topic::kSchedule, "b", "TAGS=a", id);
  CopyTo(slave);
  for (int start = 0; start < 2; ++start, Start()) {
    for (Rig* rig : {static_cast<Rig*>(this), &slave}) {
      for (int32_t id = 0; id < 3; ++id) {
        const QueueEntry entry =
            rig->Await(rig->store->queue(topic::kSchedule, id).Read(0, 1))->front();
        const sim::Buffer bytes = rig->Await(rig->store->Look(entry.log_offset)).value();
        std::string_view rest = bytes.view();
        EXPECT_EQ(entry.tag_code - TakeRecord(rest)->store_timestamp, id == 0 ? 1000 : 5000);
      }
    }
  }
}

}  // namespace
}  // namespace hotfire::broker
