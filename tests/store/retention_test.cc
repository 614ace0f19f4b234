// Cleanup and a full disk, and then everything at once under crashes.
#include <map>
#include <ranges>

#include "hotfire/tests/store/rig.h"

namespace hotfire::broker {
namespace {

struct Retention : testing::Test, Rig {
  void RunTo(sim::Duration time) { world.RunFor(time - world.now()); }
};

TEST_F(Retention, ExpiredFilesGoAtDeleteWhen) {
  settings.file_reserved_time = 1;
  settings.delete_when = "02; 23";
  Start();
  Put("idle", "b");
  PutLarge(17);
  RunTo(90min);
  PutLarge(4);
  RunTo(119min);
  EXPECT_EQ(Files("commitlog/"), 6);
  RunTo(121min);
  EXPECT_EQ(Hits("store.file-expired"), 4);
  for (int start = 0; start < 2; ++start, LosePower(), Start()) {
    EXPECT_EQ(Read("t"), (Texts{"16", "17", "18", "19", "20"}));
    EXPECT_EQ(Find("t", "k"), (Texts{"20", "19", "18", "17", "16"}));
    EXPECT_EQ(store->queue("idle", 0).min(), 1);
    EXPECT_EQ(store->queue("idle", 0).max(), 1);
    EXPECT_EQ(Files("consumequeue/t/"), 2);
    EXPECT_EQ(Files("index/"), 1);
  }
  sim::Buffer out;
  EXPECT_TRUE(absl::IsOutOfRange(Await(store->Get(store->queue("t", 0), 15, 1, out)).status()));
  EXPECT_TRUE(absl::IsOutOfRange(Await(store->log().Read(0, out.Extend(1)))));
  EXPECT_TRUE(absl::IsNotFound(Await(store->Look(0)).status()));
}

TEST_F(Retention, APassStopsAtTheFirstFreshFile) {
  settings.file_reserved_time = 1;
  Start();
  PutLarge(5);
  node.clock().Step(10h);
  PutLarge(4);
  node.clock().Step(-10h);
  PutLarge(8);
  RunTo(2h);
  disk.FillTo(Chance::Percent(74));
  world.RunFor(1min);
  EXPECT_EQ(store->log().begin(), 0);
  disk.FillTo(Chance::Percent(76));
  world.RunFor(1min);
  EXPECT_EQ(store->log().begin(), 4096);
}

TEST_F(Retention, FreshFilesAreForcedOutTenAtATime) {
  Start();
  PutLarge(50);
  disk.FillTo(Chance::Percent(86));
  RunTo(59s);
  EXPECT_EQ(Files("commitlog/"), 13);
  RunTo(65s);
  EXPECT_EQ(Files("commitlog/"), 3);
  RunTo(200s);
  EXPECT_EQ(Read("t"), (Texts{"48", "49"}));
  EXPECT_EQ(Hits("store.file-forced-out"), 12);
}

TEST_F(Retention, PutsAreRefusedUntilUsageIsBackAtTheSecondMark) {
  settings.clean_file_forcibly_enable = false;
  Start();
  PutLarge(9);
  for (const auto& [percent, refused] :
       {std::pair{89, false}, {91, true}, {86, true}, {84, false}, {86, false}, {95, true}}) {
    disk.FillTo(Chance::Percent(percent));
    world.RunFor(30s);
    EXPECT_EQ(absl::IsFailedPrecondition(TryPut("t", "b").status()), refused) << percent;
  }
  EXPECT_EQ(store->log().begin(), 0);

  Rig slave;
  slave.Start();
  slave.disk.FillTo(Chance::Percent(95));
  slave.world.RunFor(2s);
  CopyTo(slave);
  EXPECT_EQ(slave.Read("t"), Read("t"));
  slave.world.RunFor(1min);
  EXPECT_EQ(slave.Read("t"), (Texts{"8", "b", "b", "b"}));
}

TEST_F(Retention, AStoreOpensOnADiskThatHasAlwaysBeenFull) {
  disk.FillTo(Chance::Percent(100));
  Start();
  EXPECT_TRUE(absl::IsResourceExhausted(TryPut("t", "b").status()));
  EXPECT_EQ(Await(store->Close()), absl::OkStatus());
  Start();
  disk.Mend();
  EXPECT_EQ(Put("t", "b").queue_offset, 0);
}

TEST_F(Retention, ALateCopyThatIsLostWholeBeginsItsQueuesAgainWithItsLog) {
  Start();
  PutLarge(5);
  const std::string path = "commitlog/00000000000000004096";
  const std::string record = disk.Peek(path, 0, store->whole_end() - 4096);
  store.reset();
  node.WipeDisk();
  node.Start();
  Start();
  ASSERT_EQ(Await(store->Copy(4096, record)), absl::OkStatus());
  world.RunFor(1s);
  ASSERT_EQ(Read("t"), Texts{"4"});
  store.reset();
  const auto file = Await(disk.Open(path, sim::OpenMode::kExisting));
  ASSERT_EQ(Await((*file)->Write(4, "flaw")), absl::OkStatus());
  Start();
  ASSERT_EQ(store->whole_end(), 0);
  EXPECT_EQ(store->queue("t", 0).next(), 0);
}

TEST_F(Retention, NoPutIsTakenUntilAnOwedSaveHasFoundSpace) {
  Start();
  sim::Status outcome = absl::ResourceExhaustedError("no space left");
  int saves = 0;
  const auto save = [&] {
    ++saves;
    return [](sim::Status status) -> sim::Task<sim::Status> { co_return status; }(outcome);
  };
  EXPECT_EQ(Await(store->SaveBeforePuts(save)), absl::OkStatus());
  EXPECT_EQ(TryPut("t", "b").status(), outcome);
  outcome = absl::OkStatus();
  EXPECT_EQ(Put("t", "b").queue_offset, 0);
  EXPECT_EQ(Put("t", "b").queue_offset, 1);
  EXPECT_EQ(saves, 3);
}

// The disk has filled with records that dispatch found no space for.
struct StalledDispatch : Retention {
  StalledDispatch() {
    settings.mapped_file_size_commit_log = 16 << 10;
    Start();
    PutLarge(1);
    disk.set_capacity(disk.usage().used);
    Put("u", "0");
    disk.set_capacity(1 << 30);
    PutLarge(36);
    Put("u", "1");
    EXPECT_EQ(store->queue("u", 0).max(), 0);
    disk.set_capacity(disk.usage().used);
  }

  void ExpectTheLastFile() {
    EXPECT_EQ(Read("u"), Texts{"1"});
    EXPECT_EQ(Read("t"), (Texts{"34", "35", "36"}));
    EXPECT_EQ(Find("t", "k"), (Texts{"36", "35", "34"}));
  }
};

TEST_F(StalledDispatch, ResumesOnceCleanupHasMadeSpace) {
  Start();
  EXPECT_EQ(Read("t"), Texts{"0"});
  world.RunFor(2min);
  ExpectTheLastFile();
}

TEST_F(StalledDispatch, LeavesAGapThatRecoveryPassesOver) {
  disk.set_capacity(1);
  world.RunFor(2min);
  ASSERT_EQ(Files("commitlog/"), 1);
  disk.set_capacity(1 << 30);
  LosePower();
  Start();
  ExpectTheLastFile();
}

// Puts, deletions, reads and forced cleanup side by side, cut off at any event.
class Storm : public Rig {
 public:
  explicit Storm(uint64_t seed) : Rig(seed), random_(world.Fork("storm")) {
    settings.mapped_file_size_commit_log = 1024;
    settings.flush_consume_queue_thorough_interval = Millis(random_.Below(20'000));
    settings.flush_interval_commit_log = settings.flush_interval_consume_queue = 2s;
    settings.clean_resource_interval = 3s;
    settings.delete_file_batch_max = 2;
    if (OneIn(2)) settings.flush_disk_type = FlushDiskType::kSyncFlush;
  }

  void Live() {
    if (OneIn(2)) disk.SetSlow(30ms);
    if (OneIn(3)) disk.SetErrors({Chance::OneIn(300), Chance::OneIn(50), Chance::OneIn(20)});
    store.emplace(host, settings);
    {
      sim::TaskGroup tasks(host);
      tasks.Spawn(Work(tasks));
      for (uint64_t left = random_.Below(16 << random_.Below(10)); left > 0; --left) world.Step();
    }
    const bool loses_power = OneIn(2);
    for (auto& [offset, message] : sent_) {
      if (offset < store->log().flushed()) message.durable = true;
      if (loses_power && !message.durable) message.doubtful = true;
    }
    if (loses_power) LosePower();
    store.reset();
    disk.Mend();
  }

  void Check() {
    Start();
    std::map<uint64_t, Message> retained;
    for (const char* topic : {"t", "u"}) CheckQueue(topic, retained);
    for (const auto& [offset, message] : sent_) {
      if (offset < store->log().begin() || message.doubtful || message.deleted) continue;
      ASSERT_EQ(retained[offset].body, message.body) << "lost at " << offset;
    }
    Texts expected;
    for (const auto& [offset, message] : std::views::reverse(retained)) {
      if (message.keyed && expected.size() < 64) expected.push_back(message.body);
    }
    EXPECT_EQ(Find("t", "k"), expected);
    sent_ = std::move(retained);
  }

 private:
  struct Message {
    std::string body;
    bool keyed = false;  // In topic "t", under "k".
    bool deletable = false;
    bool durable = false;
    bool doubtful = false;
    bool deleted = false;
  };

  bool OneIn(uint32_t count) { return random_.Happens(Chance::OneIn(count)); }

  void CheckQueue(std::string_view topic, std::map<uint64_t, Message>& retained) {
    const ConsumeQueue& queue = store->queue(topic, 0);
    for (int64_t offset = queue.min(); offset < queue.max(); ++offset) {
      sim::Buffer out;
      ASSERT_EQ(Await(store->Get(queue, offset, 1, out)).status(), absl::OkStatus());
      std::string_view rest = out.view();
      const Record record = TakeRecord(rest).value();
      EXPECT_EQ(record.queue_offset, offset);
      EXPECT_FALSE(topic == "u" && std::stoi(std::string(record.body)) <= surely_deleted_);
      const bool keyed = topic == "t" && record.properties == properties_;
      retained[record.log_offset] = {Bodies(out.view())[0], keyed, topic == "u", true};
    }
  }

  sim::Task<> Work(sim::TaskGroup& tasks) {
    if (!(co_await store->Open()).ok()) co_return;
    tasks.Spawn(KeepReading());
    while (!OneIn(400)) {
      if (OneIn(20)) disk.FillTo(Chance::Percent(OneIn(6) ? 100 : 87));
      if (OneIn(50)) co_await Delete();
      const std::string name = std::to_string(++made_);
      const std::string body = name + std::string(random_.Below(300), '.');
      const bool deletable = OneIn(3);
      const auto put = co_await store->Put(
          {.body = body, .topic = deletable ? "u" : "t", .properties = properties_});
      if (put.ok()) sent_[put->log_offset] = {.body = name, .deletable = deletable};
      co_await host.Sleep(random_.Between(0s, 2s));
    }
  }

  sim::Task<> Delete() {
    for (auto& [offset, message] : sent_) message.deleted |= message.deletable;
    if ((co_await store->DeleteTopic("u")).ok()) surely_deleted_ = made_;
  }

  sim::Task<> KeepReading() {
    const ConsumeQueue& queue = store->queue("t", 0);
    while (true) {
      sim::Buffer out;
      if ((co_await store->FindByKey({"t", "k", 8, 0, INT64_MAX}, out)).ok()) {
        const Texts found = Bodies(out.view());
        for (size_t index = 1; index < found.size(); ++index) {
          EXPECT_GT(std::stoi(found[index - 1]), std::stoi(found[index]));
        }
      }
      out.Clear();
      if (const auto count = co_await store->Get(queue, queue.min(), 8, out); count.ok()) {
        EXPECT_EQ(Bodies(out.view()).size(), *count);
      }
      co_await host.Sleep(random_.Between(0s, 3s));
    }
  }

  const std::string properties_ = Properties("UNIQ_KEY=k,KEYS=j k");
  sim::Random random_;
  std::map<uint64_t, Message> sent_;
  int made_ = 0;
  int surely_deleted_ = 0;
};

TEST(RetentionStorm, QueuesAndKeysListExactlyWhatIsRetained) {
  uint64_t forced = 0;
  for (uint64_t seed = 1; seed <= 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Storm storm(seed);
    for (int life = 0; life < 8 && !HasFailure(); ++life) {
      storm.Live();
      if ((seed + life) % 3 != 0) storm.Check();
    }
    forced += storm.Hits("store.file-forced-out");
  }
  EXPECT_GT(forced, 1000);
}

}  // namespace
}  // namespace hotfire::broker
