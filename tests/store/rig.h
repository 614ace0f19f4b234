// A store on one simulated machine, and plain calls to fill it and to read it back.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "hotfire/broker/store/store.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::broker {

using namespace std::chrono_literals;
using sim::Chance;
using Texts = std::vector<std::string>;

// "TAGS=a,KEYS=b c" in the log's format.
inline std::string Properties(std::string text) {
  std::ranges::replace(text, '=', '\1');
  std::ranges::replace(text, ',', '\2');
  return text + '\2';
}

// Without the dots that pad them.
inline Texts Bodies(std::string_view records) {
  Texts bodies;
  while (const auto record = TakeRecord(records)) {
    bodies.emplace_back(record->body.substr(0, record->body.find('.')));
  }
  EXPECT_TRUE(records.empty());
  return bodies;
}

inline BrokerSettings SmallFiles() {
  BrokerSettings settings;
  settings.mapped_file_size_commit_log = 4096;
  settings.mapped_file_size_consume_queue = 100;
  settings.max_hash_slot_num = 16;
  settings.max_index_num = 8;
  return settings;
}

struct Rig : sim::Machine {
  explicit Rig(uint64_t seed = 1) : Machine({.seed = seed}) {}

  // Kills the store that is running, if one is.
  void Start() {
    store.emplace(host, settings);
    EXPECT_EQ(Await(store->Open()), absl::OkStatus());
  }

  void LosePower() {
    store.reset();
    node.PowerLoss();
    node.Start();
  }

  sim::StatusOr<Store::Placement> TryPut(std::string_view topic, std::string_view body,
                                         const std::string& properties = "", int32_t id = 0) {
    const std::string encoded = Properties(properties);
    return Await(store->Put({.queue_id = id, .body = body, .topic = topic, .properties = encoded}));
  }

  // Also lets the record be dispatched.
  Store::Placement Put(std::string_view topic, std::string_view body,
                       const std::string& properties = "", int32_t id = 0) {
    const Store::Placement placement = TryPut(topic, body, properties, id).value();
    world.RunFor(20ms);
    return placement;
  }

  // Four of these fill a segment of SmallFiles. Each has its queue offset as its body.
  void PutLarge(int count, std::string_view topic = "t") {
    for (; count > 0; --count) {
      std::string body = std::to_string(store->queue(topic, 0).next());
      body.resize(850, '.');
      Put(topic, body, "KEYS=k");
    }
  }

  Texts Read(std::string_view topic, int32_t id = 0) {
    const ConsumeQueue& queue = store->queue(topic, id);
    sim::Buffer out;
    for (int64_t offset = queue.min(); offset < queue.max();) {
      offset += Await(store->Get(queue, offset, 32, out)).value();
    }
    return Bodies(out.view());
  }

  Texts Find(std::string_view topic, std::string_view key, int32_t most = 64, int64_t begin = 0,
             int64_t end = INT64_MAX) {
    sim::Buffer out;
    EXPECT_EQ(Await(store->FindByKey({topic, key, most, begin, end}, out)).status(),
              absl::OkStatus());
    return Bodies(out.view());
  }

  // Gives a slave what it lacks of this log.
  void CopyTo(Rig& slave) {
    const SegmentedLog& log = store->log();
    for (uint64_t at = slave.store->log().end(); at < log.end(); at = slave.store->log().end()) {
      std::string bytes(std::min<uint64_t>({log.end() - at, log.LeftInSegment(at), 300}), '\0');
      ASSERT_EQ(Await(log.Read(at, bytes)), absl::OkStatus());
      ASSERT_EQ(slave.Await(slave.store->Copy(at, bytes)), absl::OkStatus());
    }
    slave.world.RunFor(20ms);
  }

  size_t Files(std::string_view prefix) const { return disk.Paths(prefix).size(); }
  int64_t NowInMillis() { return sim::ToMillis(node.clock().PeekWall()); }
  uint64_t Hits(std::string_view probe) const {
    return world.Hits(*sim::FindSite(probe, sim::SiteKind::kProbe));
  }

  BrokerSettings settings = SmallFiles();
  std::optional<Store> store;
};

}  // namespace hotfire::broker
