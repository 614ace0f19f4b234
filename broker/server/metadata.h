// The broker's topics, its consumer groups' settings and offsets, and its delay levels' progress,
// with their files in config/.
#pragma once

#include <optional>
#include <string>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/config_file.h"
#include "hotfire/broker/server/system_names.h"

namespace hotfire::broker {

class Metadata {
 public:
  Metadata(sim::Host& host, const BrokerOptions& options);

  // Both do each file, and fail as ConfigFile does.
  sim::Task<sim::Status> Load();
  sim::Task<sim::Status> Save();

  const BrokerOptions& options() const { return options_; }
  ConfigFile<TopicTable>& topics() { return topics_; }
  ConfigFile<GroupTable>& groups() { return groups_; }
  ConfigFile<OffsetTable>& offsets() { return offsets_; }
  ConfigFile<DelayOffsets>& delay_offsets() { return delay_offsets_; }

  // Valid until the topics change.
  const TopicConfig* FindTopic(std::string_view name) const;
  void SetTopic(std::string_view name, TopicConfig config);
  // Creates it, unless it exists.
  void AddTopic(std::string_view name, int32_t queues = 1);
  // The same, and waits for the file. As in Apache, a failure to save stops nothing.
  sim::Task<> EnsureTopic(std::string_view name);
  // Whether a crash now could forget that it exists.
  bool IsUnsaved(std::string_view topic) const;
  // Its offsets go too.
  void DeleteTopic(std::string_view name);

  // A nameserver has been offered this version of the topics.
  void NoteRegistered(sim::Address nameserver, uint64_t version);
  // Until each has been offered the topics as they are now, or the deadline.
  sim::Task<> AwaitRegistered(sim::Instant deadline);

  // Creates it if autoCreateSubscriptionGroup allows. Valid until the groups change.
  const GroupConfig* FindGroup(std::string_view name);
  void DeleteOffsetsOf(std::string_view group);
  // Both go by the offsets.
  Names TopicsOf(std::string_view group) const;
  Names GroupsOf(std::string_view topic) const;

  std::optional<int64_t> FindOffset(std::string_view group, const QueueHeader& queue);
  // As in Apache, any value is taken from anyone, even a lower one, except while a reset waits.
  void Commit(std::string_view group, const QueueHeader& queue, int64_t offset);
  // Commits, and keeps the offset for the group's next pull to take.
  void Reset(std::string_view group, const QueueHeader& queue, int64_t offset);
  std::optional<int64_t> TakeReset(std::string_view group, const QueueHeader& queue);

  // Where the group's last pull ended. It is in memory only.
  void NotePulled(std::string_view group, const QueueHeader& queue, int64_t offset);
  std::optional<int64_t> FindPulled(std::string_view group, const QueueHeader& queue);
  // Of pulls that bring their own subscription.
  void NotePulledAlone(std::string_view group, std::string_view topic) {
    pulled_alone_.insert(KeyOf(group, topic));
  }
  bool HasPulledAlone(std::string_view group, std::string_view topic) {
    return pulled_alone_.contains(KeyOf(group, topic));
  }

  // A slave takes these from its master, in place of its own.
  void Adopt(const OffsetTable& offsets);

 private:
  const std::string& KeyOf(std::string_view group, std::string_view topic);
  std::optional<int64_t> Find(const OffsetTable& table, std::string_view group,
                              const QueueHeader& queue);
  ByName<TopicConfig>& ChangeTopics();

  sim::Host& host_;
  const BrokerOptions& options_;
  ConfigFile<TopicTable> topics_;
  ConfigFile<GroupTable> groups_;
  ConfigFile<OffsetTable> offsets_;
  ConfigFile<DelayOffsets> delay_offsets_;
  ByName<uint64_t> created_;  // The version of `topics_` that first had each new topic.
  absl::btree_map<sim::Address, uint64_t> registered_;  // Versions of `topics_`, by nameserver.
  sim::Signal registering_;
  OffsetTable resets_;
  OffsetTable pulled_;
  Names pulled_alone_;
  std::string key_;
};

}  // namespace hotfire::broker
