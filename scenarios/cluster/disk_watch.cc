#include "hotfire/scenarios/cluster/disk_watch.h"

#include "hotfire/model/store_format.h"
#include "hotfire/scenarios/cluster/bounds.h"

namespace hotfire::scenarios {
namespace {

// Usage is sampled before each write, so it can be off by that write and a config file's draft.
constexpr uint64_t kUsageSlop = 16 << 10;

int32_t PercentOf(uint64_t used, uint64_t capacity) {
  return static_cast<int32_t>((used * 100 + capacity - 1) / capacity);
}

}  // namespace

void DiskWatch::Watch(NodeId id, sim::Node& node, model::Contract contract) {
  watched_.resize(history_.nodes.size());
  watched_[id].node = &node;
  sim::VirtualDisk& disk = node.disk();
  history_.shards[recorder_.node(id).group].replicas.push_back(
      {id, std::move(contract),
       [&disk](const std::string& path, uint64_t offset, size_t most) {
         return disk.Peek(path, offset, most);
       },
       [&disk](std::string_view folder) { return disk.Paths(folder); }});
  disk.Observe([this, id](std::string_view path, uint64_t offset, std::string_view bytes) {
    OnWrite(id, path, offset, bytes);
  });
  disk.ObserveRemovals(
      [this, id](std::string_view path, sim::WallTime modified) { OnRemoval(id, path, modified); });
}

void DiskWatch::NoteUsage(NodeId id) {
  Watched& watched = watched_[id];
  if (watched.node == nullptr) return;
  const auto [used, capacity] = watched.node->disk().usage();
  if (std::exchange(watched.used, used) == used) return;
  const model::Usage usage{id, recorder_.now(),
                           PercentOf(used - std::min(used, kUsageSlop), capacity),
                           PercentOf(used + kUsageSlop, capacity)};
  if (usage.least == watched.usage.least && usage.most == watched.usage.most) return;
  history_.usages.push_back(watched.usage = usage);
  if (usage.most > 100 && !watched.full) {
    watched.full = recorder_.BeginDisturbance(model::Disturbance::Kind::kDisk, id);
  } else if (usage.most <= 100 && watched.full) {
    recorder_.EndDisturbance(*std::exchange(watched.full, std::nullopt), kRestartDelay);
  }
}

void DiskWatch::OnWrite(NodeId id, std::string_view path, uint64_t offset, std::string_view bytes) {
  NoteUsage(id);
  const std::optional<uint64_t> file = model::LogOffsetOf(path);
  if (file || path.starts_with(model::kQueueFolder)) ++writes_;
  if (!file || !notes_appends_ || recorder_.node(id).member != 0) return;
  Watched& watched = watched_[id];
  // Bytes that are written again as they stand, to be synced, are no new record.
  if (*file + offset < watched.furthest_write &&
      watched.node->disk().Peek(path, offset, bytes.size()) == bytes) {
    return;
  }
  watched.furthest_write = std::max(watched.furthest_write, *file + offset + bytes.size());
  NoteAppends(recorder_.node(id).group, *file + offset, bytes);
}

void DiskWatch::NoteAppends(uint32_t shard, uint64_t log_offset, std::string_view bytes) {
  Catalog& catalog = recorder_.catalog();
  while (!bytes.empty()) {
    const std::optional<model::RecordLabel> label = model::ReadLabel(bytes);
    if (!label && !model::IsEndOfSegment(bytes)) return;
    const size_t size = label ? label->size : bytes.size();
    model::Append append{.at = recorder_.now(),
                         .shard = shard,
                         .size = static_cast<uint32_t>(size),
                         .log_offset = log_offset,
                         .hash = model::Hash(bytes.substr(0, size))};
    if (label) {
      append.queue = catalog.QueueOf(shard, label->topic, label->queue_number);
      append.message = catalog.FindMessage(label->unique_key);
      append.offset = label->queue_offset;
      append.store_time = label->store_time;
      append.retries = label->retries;
      append.body_size = label->body_size;
      append.compressed = label->compressed;
      const model::Queue& queue = history_.queues[append.queue];
      append.group = catalog.FindRetrier(queue.is_staging() ? label->real_topic : label->topic);
      // A topic that springs up on one broker after another changes under its clients.
      if (queue.on_demand && queue.role == model::Queue::Role::kPlain && append.offset == 0) {
        recorder_.NoteMishap(history_.shards[shard].master().node);
      }
    }
    history_.appends.push_back(append);
    log_offset += size;
    bytes.remove_prefix(size);
  }
}

void DiskWatch::OnRemoval(NodeId id, std::string_view path, sim::WallTime modified) {
  NoteUsage(id);
  const std::optional<uint64_t> file = model::LogOffsetOf(path);
  if (!file) return;
  sim::Node& node = *watched_[id].node;
  const std::vector<std::string> files = node.disk().Paths(model::kLogFolder);
  const sim::WallTime clock = node.clock().PeekWall();
  history_.removals.push_back(
      {.node = id,
       .at = recorder_.now(),
       .log_offset = *file,
       .was_oldest = path == files.front(),
       .was_newest = path == files.back(),
       .age = clock - modified,
       .time_of_day = clock - std::chrono::floor<std::chrono::days>(clock)});
}

void DiskWatch::NoteDamage(model::Damage::Kind kind, NodeId id,
                           const std::vector<sim::DiskDamage>& damage) {
  model::Damage fact{.kind = kind, .node = id, .at = recorder_.now(), .begin = UINT64_MAX};
  for (const auto& [path, range] : damage) {
    const std::optional<uint64_t> file = model::LogOffsetOf(path);
    if (!file) continue;
    fact.begin = std::min(fact.begin, *file + range.begin);
    fact.end = std::max(fact.end, *file + range.end);
  }
  if (fact.end > 0 || kind == model::Damage::Kind::kWipe) history_.damages.push_back(fact);
  NoteUsage(id);
}

}  // namespace hotfire::scenarios
