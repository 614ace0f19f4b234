// The broker's topics and its groups' committed offsets, with their files in config/.
#pragma once

#include <optional>
#include <string>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/headers.h"
#include "hotfire/sim/runtime/semaphore.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::broker {

class Metadata {
 public:
  explicit Metadata(sim::Host& host) : host_(host), saving_(host) {}

  // Fails with kDataLoss if a file is malformed and has no sound `.bak`.
  sim::Task<sim::Status> Load();
  // Replaces each file that is out of date, atomically and durably.
  sim::Task<sim::Status> Save();

  const TopicTable& topics() const { return topics_; }
  const TopicConfig* FindTopic(std::string_view name) const;
  void CreateTopic(const std::string& name, TopicConfig config);

  const OffsetTable& offsets() const { return offsets_; }
  std::optional<int64_t> FindOffset(std::string_view group, const QueueHeader& queue);
  // As in Apache, any value is taken from anyone, even a lower one.
  void Commit(std::string_view group, const QueueHeader& queue, int64_t offset);

  // A slave takes these from its master, in place of its own.
  void Adopt(TopicTable topics);
  void Adopt(const OffsetTable& offsets);

 private:
  struct Versions {
    uint64_t latest = 0;
    uint64_t saved = 0;
  };

  const std::string& KeyOf(std::string_view group, std::string_view topic);
  sim::Task<sim::Status> SaveFile(const char* path, sim::Buffer text, Versions& versions);

  sim::Host& host_;
  TopicTable topics_;
  OffsetTable offsets_;
  Versions topic_versions_;
  Versions offset_versions_;
  std::string key_;
  sim::Mutex saving_;
};

}  // namespace hotfire::broker
