#include "hotfire/broker/server/metadata.h"

#include "hotfire/broker/protocol/record.h"
#include "hotfire/sim/runtime/disk.h"

namespace hotfire::broker {
namespace {

constexpr const char* kTopicsPath = "config/topics.json";
constexpr const char* kOffsetsPath = "config/consumerOffset.json";

// Apache overwrites its files in place, so a store of its making may have only the backup whole.
template <typename Table>
sim::Task<sim::Status> LoadFile(sim::Disk& disk, std::string path,
                                std::optional<Table> (*decode)(JsonReader), Table& table) {
  bool malformed = false;
  for (const char* suffix : {"", ".bak"}) {
    auto text = co_await sim::ReadFile(disk, path + suffix);
    if (absl::IsNotFound(text.status())) continue;
    HOTFIRE_CO_TRY(text.status());
    if (std::optional<Table> decoded = decode(JsonReader(*text))) {
      table = *std::move(decoded);
      co_return absl::OkStatus();
    }
    malformed |= !text->empty();
  }
  co_return malformed ? absl::DataLossError(path + " is malformed") : absl::OkStatus();
}

}  // namespace

sim::Task<sim::Status> Metadata::Load() {
  HOTFIRE_CO_TRY(co_await LoadFile(host_.disk(), kTopicsPath, DecodeTopics, topics_));
  co_return co_await LoadFile(host_.disk(), kOffsetsPath, DecodeOffsets, offsets_);
}

sim::Task<sim::Status> Metadata::SaveFile(const char* path, sim::Buffer text, Versions& versions) {
  const uint64_t changes = versions.latest;
  HOTFIRE_CO_TRY(co_await sim::ReplaceFile(host_.disk(), path, std::string(text.view())));
  versions.saved = changes;
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Metadata::Save() {
  const sim::Permit lock = co_await saving_.Lock();
  if (offset_versions_.latest != offset_versions_.saved) {
    co_await host_.FaultPoint<"broker.saving-offsets">();
    HOTFIRE_CO_TRY(co_await SaveFile(kOffsetsPath, EncodeOffsets(offsets_), offset_versions_));
  }
  if (topic_versions_.latest == topic_versions_.saved) co_return absl::OkStatus();
  co_return co_await SaveFile(kTopicsPath, EncodeTopics(topics_), topic_versions_);
}

const TopicConfig* Metadata::FindTopic(std::string_view name) const {
  const auto found = topics_.topics.find(name);
  // Its name becomes part of a path, and may have come from a file or from the master.
  return found == topics_.topics.end() || !IsTopicName(name) ? nullptr : &found->second;
}

void Metadata::CreateTopic(const std::string& name, TopicConfig config) {
  if (!topics_.topics.try_emplace(name, config).second) return;
  ++topics_.version_counter;
  topics_.version_timestamp = sim::ToMillis(host_.WallClock());
  ++topic_versions_.latest;
}

const std::string& Metadata::KeyOf(std::string_view group, std::string_view topic) {
  return key_.assign(topic).append("@").append(group);
}

std::optional<int64_t> Metadata::FindOffset(std::string_view group, const QueueHeader& queue) {
  const auto queues = offsets_.find(KeyOf(group, queue.topic));
  if (queues == offsets_.end()) return std::nullopt;
  const auto found = queues->second.find(queue.queue_id);
  if (found == queues->second.end()) return std::nullopt;
  return found->second;
}

void Metadata::Commit(std::string_view group, const QueueHeader& queue, int64_t offset) {
  const auto [stored, added] =
      offsets_[KeyOf(group, queue.topic)].try_emplace(queue.queue_id, offset);
  if (added || stored->second != offset) ++offset_versions_.latest;
  stored->second = offset;
}

void Metadata::Adopt(TopicTable topics) {
  if (topics != topics_) ++topic_versions_.latest;
  topics_ = std::move(topics);
}

void Metadata::Adopt(const OffsetTable& offsets) {
  for (const auto& [key, queues] : offsets) {
    if (std::exchange(offsets_[key], queues) != queues) ++offset_versions_.latest;
  }
}

}  // namespace hotfire::broker
