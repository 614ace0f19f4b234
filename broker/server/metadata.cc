#include "hotfire/broker/server/metadata.h"

#include <algorithm>

#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {
namespace {

// Of a key of the offset table.
std::string_view TopicIn(std::string_view key) { return key.substr(0, key.find('@')); }
std::string_view GroupIn(std::string_view key) { return key.substr(key.find('@') + 1); }

// It takes the letters that a topic's name does.
bool IsGroupName(std::string_view name) {
  return !name.empty() && name.size() <= 255 &&
         std::ranges::all_of(name, [](char letter) { return IsTopicName({&letter, 1}); });
}

}  // namespace

Metadata::Metadata(sim::Host& host, const BrokerOptions& options)
    : host_(host),
      options_(options),
      topics_(host, "config/topics.json", EncodeTopics, DecodeTopics),
      groups_(host, "config/subscriptionGroup.json", EncodeGroups, DecodeGroups),
      offsets_(host, "config/consumerOffset.json", EncodeOffsets, DecodeOffsets),
      delay_offsets_(host, "config/delayOffset.json", EncodeDelayOffsets, DecodeDelayOffsets),
      registering_(host) {}

sim::Task<sim::Status> Metadata::Load() {
  HOTFIRE_CO_TRY(co_await topics_.Load());
  HOTFIRE_CO_TRY(co_await groups_.Load());
  HOTFIRE_CO_TRY(co_await offsets_.Load());
  HOTFIRE_CO_TRY(co_await delay_offsets_.Load());
  if (*topics_ == TopicTable()) {
    for (const auto& [name, config] : options_.topics) ChangeTopics()[name] = config;
  }
  if (groups_->empty()) {
    for (const std::string& name : options_.consumer_groups)
      groups_.Change().try_emplace(name, GroupConfig{.name = name});
  }
  for (const std::string_view name : BuiltInGroups()) {
    if (!groups_->contains(name)) groups_.Change()[std::string(name)].name = name;
  }
  for (const auto& [name, config] : BuiltInTopics(options_)) {
    const auto known = topics_->topics.find(name);
    if (known == topics_->topics.end() || (name == topic::kAutoCreate && known->second != config)) {
      ChangeTopics()[name] = config;
    }
  }
  if (!options_.settings.auto_create_topic_enable) DeleteTopic(topic::kAutoCreate);
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Metadata::Save() {
  sim::Status status = co_await offsets_.Save();
  status.Update(co_await delay_offsets_.Save());
  status.Update(co_await topics_.Save());
  status.Update(co_await groups_.Save());
  co_return status;
}

const TopicConfig* Metadata::FindTopic(std::string_view name) const {
  const auto found = topics_->topics.find(name);
  // Its name becomes part of a path, and may have come from a file or from the master.
  return found == topics_->topics.end() || !IsTopicName(name) ? nullptr : &found->second;
}

ByName<TopicConfig>& Metadata::ChangeTopics() {
  TopicTable& table = topics_.Change();
  ++table.version_counter;
  table.version_timestamp = sim::ToMillis(host_.WallClock());
  return table.topics;
}

void Metadata::SetTopic(std::string_view name, TopicConfig config) {
  const TopicConfig* known = FindTopic(name);
  if (known != nullptr && *known == config) return;
  host_.Log("topic-set", "topic", name, "read", config.read_queues, "write", config.write_queues);
  if (ChangeTopics().insert_or_assign(std::string(name), std::move(config)).second) {
    created_[std::string(name)] = topics_.version();
  }
}

void Metadata::AddTopic(std::string_view name, int32_t queues) {
  if (FindTopic(name) == nullptr) SetTopic(name, {queues, queues});
}

sim::Task<> Metadata::EnsureTopic(std::string_view name) {
  AddTopic(name);
  if (IsUnsaved(name)) (co_await topics_.Save()).IgnoreError();
}

bool Metadata::IsUnsaved(std::string_view topic) const {
  if (topics_.is_saved()) return false;
  const auto found = created_.find(topic);
  return found != created_.end() && found->second > topics_.saved_version();
}

void Metadata::DeleteTopic(std::string_view name) {
  if (FindTopic(name) == nullptr) return;
  host_.Log("topic-deleted", "topic", name);
  ChangeTopics().erase(name);
  const std::string& prefix = KeyOf("", name);
  const auto is_its = [&](const auto& entry) { return entry.first.starts_with(prefix); };
  absl::erase_if(offsets_.Change(), is_its);
  absl::erase_if(resets_, is_its);
}

void Metadata::NoteRegistered(sim::Address nameserver, uint64_t version) {
  registered_[nameserver] = version;
  registering_.Notify();
}

sim::Task<> Metadata::AwaitRegistered(sim::Instant deadline) {
  const uint64_t version = topics_.version();
  for (const sim::Address nameserver : options_.nameservers) {
    while (registered_[nameserver] < version) {
      if (!co_await registering_.Wait(deadline)) co_return;
    }
  }
}

const GroupConfig* Metadata::FindGroup(std::string_view name) {
  if (const auto found = groups_->find(name); found != groups_->end()) return &found->second;
  const bool creates =
      options_.settings.auto_create_subscription_group || name.starts_with("CID_RMQ_SYS_");
  if (!creates || !IsGroupName(name)) return nullptr;
  return &(groups_.Change()[std::string(name)] = {.name = std::string(name)});
}

void Metadata::DeleteOffsetsOf(std::string_view group) {
  for (OffsetTable* table : {&offsets_.Change(), &resets_, &pulled_}) {
    absl::erase_if(*table, [&](const auto& entry) { return GroupIn(entry.first) == group; });
  }
}

Names Metadata::TopicsOf(std::string_view group) const {
  Names topics;
  for (const auto& [key, offsets] : *offsets_) {
    if (GroupIn(key) == group) topics.emplace(TopicIn(key));
  }
  return topics;
}

Names Metadata::GroupsOf(std::string_view topic) const {
  Names groups;
  for (const auto& [key, offsets] : *offsets_) {
    if (TopicIn(key) == topic) groups.emplace(GroupIn(key));
  }
  return groups;
}

const std::string& Metadata::KeyOf(std::string_view group, std::string_view topic) {
  return key_.assign(topic).append("@").append(group);
}

std::optional<int64_t> Metadata::Find(const OffsetTable& table, std::string_view group,
                                      const QueueHeader& queue) {
  if (table.empty()) return std::nullopt;
  const auto queues = table.find(KeyOf(group, queue.topic));
  if (queues == table.end()) return std::nullopt;
  const auto found = queues->second.find(queue.queue_id);
  if (found == queues->second.end()) return std::nullopt;
  return found->second;
}

std::optional<int64_t> Metadata::FindOffset(std::string_view group, const QueueHeader& queue) {
  return Find(*offsets_, group, queue);
}

void Metadata::Commit(std::string_view group, const QueueHeader& queue, int64_t offset) {
  if (Find(resets_, group, queue) || FindOffset(group, queue) == offset) return;
  offsets_.Change()[KeyOf(group, queue.topic)][queue.queue_id] = offset;
}

void Metadata::Reset(std::string_view group, const QueueHeader& queue, int64_t offset) {
  const std::string& key = KeyOf(group, queue.topic);
  offsets_.Change()[key][queue.queue_id] = offset;
  resets_[key][queue.queue_id] = offset;
}

std::optional<int64_t> Metadata::TakeReset(std::string_view group, const QueueHeader& queue) {
  const std::optional<int64_t> offset = Find(resets_, group, queue);
  if (offset) resets_[KeyOf(group, queue.topic)].erase(queue.queue_id);
  return offset;
}

void Metadata::NotePulled(std::string_view group, const QueueHeader& queue, int64_t offset) {
  pulled_[KeyOf(group, queue.topic)][queue.queue_id] = offset;
}

std::optional<int64_t> Metadata::FindPulled(std::string_view group, const QueueHeader& queue) {
  return Find(pulled_, group, queue);
}

void Metadata::Adopt(const OffsetTable& offsets) {
  OffsetTable merged = offsets;
  merged.insert(offsets_->begin(), offsets_->end());
  offsets_.Replace(std::move(merged));
}

}  // namespace hotfire::broker
