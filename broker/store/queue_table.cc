#include "hotfire/broker/store/queue_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {
namespace {

constexpr const char* kQueues = "consumequeue";
constexpr const char* kDeletions = "deleted";

// As we would write it, and nothing else.
std::optional<int64_t> NumberInName(const std::string& name) {
  const std::optional<int64_t> number = ParseInteger(name);
  return number && *number >= 0 && name == std::to_string(*number) ? number : std::nullopt;
}

}  // namespace

void QueueTable::Topic::SetDeletedUpTo(uint64_t log_offset) {
  deleted_up_to = log_offset;
  for (const auto& [id, queue] : queues) queue->set_deleted_up_to(log_offset);
}

std::string QueueTable::Deletion::path() const {
  return fmt::format("{}/{}.{}", kDeletions, topic, log_offset);
}

QueueTable::QueueTable(sim::Host& host, uint64_t segment_size)
    : host_(host),
      segment_size_((segment_size + QueueEntry::kSize - 1) / QueueEntry::kSize *
                    QueueEntry::kSize) {}

sim::Task<sim::StatusOr<std::vector<QueueTable::Deletion>>> QueueTable::ListDeletions() {
  const auto names = co_await host_.disk().List(kDeletions);
  HOTFIRE_CO_TRY(names.status());
  std::vector<Deletion> deletions;
  for (const std::string& name : *names) {
    const size_t dot = name.find('.');
    if (dot == std::string::npos) continue;
    if (const std::optional<int64_t> offset = NumberInName(name.substr(dot + 1))) {
      deletions.push_back({name.substr(0, dot), static_cast<uint64_t>(*offset)});
    }
  }
  co_return deletions;
}

sim::Task<sim::Status> QueueTable::Open() {
  const auto deletions = co_await ListDeletions();
  HOTFIRE_CO_TRY(deletions.status());
  for (const Deletion& deletion : *deletions) {
    Topic& topic = by_name_[deletion.topic];
    topic.SetDeletedUpTo(std::max(topic.deleted_up_to, deletion.log_offset));
  }
  if (!deletions->empty()) HOTFIRE_CO_TRY(co_await host_.disk().SyncDirectory(kDeletions));

  const auto topics = co_await host_.disk().List(kQueues);
  HOTFIRE_CO_TRY(topics.status());
  for (const std::string& topic : *topics) {
    if (!IsTopicName(topic)) continue;
    const auto ids = co_await host_.disk().List(fmt::format("{}/{}", kQueues, topic));
    HOTFIRE_CO_TRY(ids.status());
    for (const std::string& name : *ids) {
      const std::optional<int64_t> id = NumberInName(name);
      if (!id || *id > INT32_MAX) continue;
      HOTFIRE_CO_TRY(co_await Get(topic, static_cast<int32_t>(*id)).Open());
    }
  }
  co_return absl::OkStatus();
}

ConsumeQueue& QueueTable::Get(std::string_view topic, int32_t id) {
  auto found = by_name_.find(topic);
  if (found == by_name_.end()) {
    HOTFIRE_ASSERT(IsTopicName(topic));
    found = by_name_.try_emplace(std::string(topic)).first;
  }
  ConsumeQueue*& queue = found->second.queues[id];
  if (queue == nullptr) {
    std::string directory = fmt::format("{}/{}/{}", kQueues, topic, id);
    all_.push_back(std::make_unique<ConsumeQueue>(host_, std::move(directory), segment_size_));
    queue = all_.back().get();
    queue->set_deleted_up_to(found->second.deleted_up_to);
  }
  return *queue;
}

const ConsumeQueue* QueueTable::Find(std::string_view topic, int32_t id) const {
  const auto found = by_name_.find(topic);
  if (found == by_name_.end()) return nullptr;
  const auto queue = found->second.queues.find(id);
  return queue == found->second.queues.end() ? nullptr : queue->second;
}

sim::Task<sim::StatusOr<uint64_t>> QueueTable::KeepOnly(uint64_t log_begin, uint64_t log_end) {
  uint64_t queued = 0;
  for (size_t index = 0; index < size(); ++index) {
    const auto end = co_await all_[index]->KeepOnly(log_begin, log_end);
    HOTFIRE_CO_TRY(end.status());
    queued = std::max(queued, *end);
  }
  co_return queued;
}

sim::Task<sim::Status> QueueTable::Delete(std::string_view topic, uint64_t log_end) {
  if (!by_name_.contains(topic)) co_return absl::OkStatus();
  const Deletion deletion{std::string(topic), log_end};
  HOTFIRE_CO_TRY((co_await host_.disk().Open(deletion.path(), sim::OpenMode::kCreate)).status());
  // Recovery may see that file from now on, so the queues are empty whatever fails next.
  Topic& deleted = by_name_[deletion.topic];
  deleted.SetDeletedUpTo(log_end);
  std::vector<ConsumeQueue*> queues;
  for (const auto& [id, queue] : deleted.queues) {
    queue->Clear();
    queues.push_back(queue);
  }
  host_.Probe<"store.topic-deleted">();
  HOTFIRE_CO_TRY(co_await host_.disk().SyncDirectory(kDeletions));
  for (ConsumeQueue* queue : queues) HOTFIRE_CO_TRY(co_await queue->RemoveFiles());
  co_return absl::OkStatus();
}

sim::Task<sim::Status> QueueTable::FitDeletions(uint64_t log_begin, uint64_t log_end) {
  const auto deletions = co_await ListDeletions();
  HOTFIRE_CO_TRY(deletions.status());
  for (const Deletion& deletion : *deletions) {
    if (deletion.log_offset > log_end) {
      by_name_[deletion.topic].SetDeletedUpTo(log_end);
      const Deletion fitted{deletion.topic, log_end};
      HOTFIRE_CO_TRY(co_await host_.disk().Rename(deletion.path(), fitted.path()));
      HOTFIRE_CO_TRY(co_await host_.disk().SyncDirectory(kDeletions));
    } else if (deletion.log_offset < log_begin) {
      HOTFIRE_CO_TRY(co_await host_.disk().Remove(deletion.path()));
    }
  }
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
