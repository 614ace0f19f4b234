// The store beside a list of what was put, under kills, power losses and disk faults at any point.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>

#include "hotfire/tests/broker/contents.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;
using sim::Chance;

constexpr std::array<std::string_view, 2> kTopics = {"a", "Orders"};
constexpr int32_t kQueues = 2;

// From one start of the store to the blow that ends it.
struct Life {
  static Life Draw(sim::Random random) {
    Life life;
    life.events = random.Below(uint64_t{8} << random.Below(9));
    life.puts = random.Below(25);
    life.closes = random.Happens(Chance::OneIn(4));
    life.loses_power = random.Happens(Chance::OneIn(2));
    life.slow = random.Happens(Chance::OneIn(2));
    life.fills = random.Happens(Chance::OneIn(8));
    if (random.Happens(Chance::OneIn(3))) {
      life.errors = {Chance::OneIn(100), Chance::OneIn(50), Chance::OneIn(8)};
    }
    return life;
  }

  bool can_fail() const { return fills || errors.sync > Chance{}; }

  uint64_t events = 0;  // Often too few to finish recovery.
  uint64_t puts = 0;
  bool closes = false;
  bool loses_power = false;
  bool slow = false;  // Makes each disk call an event, so that a blow can fall between any two.
  bool fills = false;
  sim::DiskErrors errors;
};

BrokerSettings DrawSettings(sim::Random random) {
  static constexpr std::array kLogSizes = {512, 1000, 4096, 1 << 16};
  static constexpr std::array kQueueSizes = {20, 60, 200, 6000};
  BrokerSettings settings;
  settings.clean_file_forcibly_enable = false;  // The list knows nothing of cleanup.
  if (random.Happens(Chance::OneIn(2))) settings.flush_disk_type = FlushDiskType::kSyncFlush;
  if (random.Happens(Chance::OneIn(2))) settings.version = VersionTraits::Of(Version::k4_9);
  settings.mapped_file_size_commit_log = random.Pick(kLogSizes);
  settings.mapped_file_size_consume_queue = random.Pick(kQueueSizes);
  // Short, so that flushes and checkpoints fall among the puts.
  settings.flush_interval_commit_log = Millis(random.Between(5, 100));
  settings.flush_commit_log_thorough_interval = Millis(random.Below(200));
  settings.flush_interval_consume_queue = Millis(random.Between(5, 100));
  settings.flush_consume_queue_thorough_interval = Millis(random.Below(200));
  return settings;
}

class StoreAndModel {
 public:
  explicit StoreAndModel(uint64_t seed)
      : machine_({.seed = seed}),
        settings_(DrawSettings(machine_.world.Fork("settings"))),
        random_(machine_.world.Fork("puts")) {}

  void Live(const Life& life) {
    Store store(machine_.host, settings_);
    std::optional<sim::Status> opened;
    sim::TaskGroup tasks(machine_.host);
    uint64_t left = life.events;
    SetFaults(life);
    tasks.Spawn(Open(store, opened));
    while (left > 0 && !opened && machine_.world.Step()) --left;
    if (!opened) {
      RC_ASSERT(left == uint64_t{0});
      return;
    }
    if (!opened->ok()) {
      if (!life.can_fail()) RC_FAIL(opened->ToString());
      return;
    }
    if (life.fills) {
      // Dispatch may be waiting for space.
      machine_.disk.Mend();
      machine_.world.RunFor(2s);
    }
    Check(store);
    SetFaults(life);
    tasks.Spawn(Write(store, life));
    while (left > 0 && machine_.world.Step()) --left;
    flushed_ = closed_ ? UINT64_MAX : store.log().flushed();
  }

  // The life's tasks are gone by now, which is all that a kill does.
  void LosePower() {
    machine_.node.PowerLoss();
    machine_.node.Start();
    for (Message& message : model_) message.safe &= message.placement.log_end <= flushed_;
  }

 private:
  struct Message {
    std::string topic;
    int32_t queue_id = 0;
    std::string body;  // No two are alike.
    std::string properties;
    Store::Placement placement;
    bool safe = false;  // Its put succeeded, and no power loss has met it unflushed.
  };

  static sim::Task<> Open(Store& store, std::optional<sim::Status>& opened) {
    opened = co_await store.Open();
  }

  void SetFaults(const Life& life) {
    machine_.disk.Mend();
    machine_.disk.SetErrors(life.errors);
    if (life.slow) machine_.disk.SetSlow(100us);
    if (life.fills) machine_.disk.FillTo(Chance::Percent(100));
  }

  Message DrawMessage() {
    Message message{.topic = std::string(random_.Pick(kTopics))};
    message.queue_id = static_cast<int32_t>(random_.Below(kQueues));
    message.body = std::to_string(++made_);
    // Often of one size, so that stale records could line up with new ones. The longest span
    // sectors, so that a power loss can leave a hole in the body alone.
    const int64_t longest = std::min<int64_t>(settings_.mapped_file_size_commit_log - 120, 2000);
    message.body.resize(random_.Happens(Chance::OneIn(2)) ? 100 : random_.Between(8, longest), 'x');
    message.properties = fmt::format("TAGS\1t{}\2", random_.Below(10));
    return message;
  }

  sim::Task<> Write(Store& store, Life life) {
    for (uint64_t count = 0; count < life.puts; ++count) {
      Message& message = model_.emplace_back(DrawMessage());
      const auto placement = co_await store.Put({.queue_id = message.queue_id,
                                                 .body = message.body,
                                                 .topic = message.topic,
                                                 .properties = message.properties});
      if (placement.ok()) {
        message.placement = *placement;
        message.safe = true;
      } else {
        EXPECT_TRUE(life.can_fail()) << placement.status();
        model_.pop_back();
      }
      co_await machine_.host.Sleep(random_.Between(0ms, 10ms));
    }
    if (life.closes) closed_ = (co_await store.Close()).ok();
  }

  // In the log's order. Each queue is dense, and each entry points to its own record.
  std::vector<Message> ReadBack(Store& store) {
    std::vector<Message> found;
    for (const std::string_view topic : kTopics) {
      for (int32_t id = 0; id < kQueues; ++id) {
        int64_t offset = 0;
        for (const Stored& stored : ReadQueue(machine_, store, store.queue(topic, id))) {
          const Record record = stored.record();
          const QueueEntry& entry = stored.entry;
          RC_ASSERT(record.topic == topic && record.queue_id == id);
          RC_ASSERT(record.queue_offset == offset);
          RC_ASSERT(static_cast<uint64_t>(record.log_offset) == entry.log_offset);
          RC_ASSERT(TagCode(record.properties) == entry.tag_code);
          found.push_back({std::string(topic),
                           id,
                           std::string(record.body),
                           std::string(record.properties),
                           {entry.log_offset, entry.log_end(), offset++},
                           true});
        }
      }
    }
    std::ranges::sort(found, {}, [](const Message& each) { return each.placement.log_offset; });
    return found;
  }

  void Check(Store& store) {
    machine_.disk.Mend();
    std::vector<Message> found = ReadBack(store);
    RC_ASSERT(found.size() <= model_.size());
    for (size_t index = 0; index < model_.size(); ++index) {
      const Message& put = model_[index];
      if (index >= found.size()) {
        RC_ASSERT(!put.safe);
        continue;
      }
      const Message& got = found[index];
      RC_ASSERT(got.body == put.body);
      // A power loss can tear the rest of an unflushed record unnoticed: no checksum covers it.
      if (!put.safe) continue;
      RC_ASSERT(got.topic == put.topic && got.queue_id == put.queue_id);
      RC_ASSERT(got.properties == put.properties);
      RC_ASSERT(got.placement.log_offset == put.placement.log_offset);
      RC_ASSERT(got.placement.queue_offset == put.placement.queue_offset);
    }
    // The log holds nothing after the last record that a queue lists, but a segment's unused end.
    const SegmentedLog& log = store.log();
    const uint64_t end = found.empty() ? 0 : found.back().placement.log_end;
    RC_ASSERT(log.end() == end || log.end() == end + log.LeftInSegment(end));
    RC_ASSERT(log.flushed() == log.end());
    model_ = std::move(found);
    closed_ = false;
  }

  sim::Machine machine_;
  BrokerSettings settings_;
  sim::Random random_;
  std::vector<Message> model_;
  uint64_t made_ = 0;
  uint64_t flushed_ = 0;  // What the store last said was durable.
  bool closed_ = false;
};

rc::Gen<uint64_t> Seeds() {
  return rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint64_t>()));
}

constexpr Life kCalmLife{.events = UINT64_MAX, .closes = true};

RC_GTEST_PROP(StoreProperty, KeepsWhatWasFlushedAndAPrefixOfTheRest, ()) {
  StoreAndModel both(*Seeds());
  const auto lives = *rc::gen::scale(0.4, rc::gen::container<std::vector<uint64_t>>(Seeds()));
  for (const uint64_t seed : lives) {
    const Life life = Life::Draw(sim::Random(seed));
    both.Live(life);
    if (life.loses_power) both.LosePower();
  }
  both.Live(kCalmLife);
}

// What a killed recovery left unsynced looks done to the next one, until the power fails.
RC_GTEST_PROP(StoreProperty, SurvivesAPowerLossAfterARecoveryThatWasKilledAtAnySync, ()) {
  const uint64_t seed = *Seeds();
  sim::Random random(seed);
  const Life first{.events = 20 + random.Below(60), .puts = 12};
  for (uint64_t events = 1; events < 16; ++events) {
    for (const Life& third : {Life{.events = 1 + random.Below(8)}, Life{.events = 99, .puts = 4}}) {
      StoreAndModel both(seed);
      both.Live(first);
      both.LosePower();
      both.Live({.events = events});
      both.Live(third);
      both.LosePower();
      both.Live(kCalmLife);
    }
  }
}

sim::Task<> OpenAndCutAll(SegmentedLog& log) {
  if ((co_await log.Open()).ok()) (co_await log.Cut(0, 0)).IgnoreError();
}

RC_GTEST_PROP(SegmentedLogProperty, HasNoGapAfterCutsThatWereKilled, ()) {
  sim::Machine machine({.seed = *Seeds()});
  for (int file = 0; file < 8; ++file) {
    machine.disk.Install(fmt::format("log/{:020}", file * 4), "data");
  }
  sim::Random random = machine.world.Fork("kills");
  for (int kills = 0; kills < 3; ++kills) {
    SegmentedLog log(machine.disk, "log", 4);
    sim::TaskGroup tasks(machine.host);
    tasks.Spawn(OpenAndCutAll(log));
    for (uint64_t left = 1 + random.Below(3); left > 0; --left) machine.world.Step();
  }
  machine.node.PowerLoss();
  machine.node.Start();
  SegmentedLog log(machine.disk, "log", 4);
  RC_ASSERT(machine.Await(log.Open()) == absl::OkStatus());
}

}  // namespace
}  // namespace hotfire::broker
