#include "hotfire/scenarios/cluster/disk_watch.h"

#include <ranges>

#include "hotfire/model/store_format.h"
#include "hotfire/scenarios/cluster/bounds.h"
#include "hotfire/scenarios/cluster/pop_watch.h"

namespace hotfire::scenarios {
namespace {

// Usage is sampled before each write, so it can be off by that write and a config file's draft.
constexpr uint64_t kUsageSlop = 16 << 10;

int32_t PercentOf(uint64_t used, uint64_t capacity) {
  return static_cast<int32_t>((used * 100 + capacity - 1) / capacity);
}

// Bytes that are written again to be synced are no new record. A bit may have flipped since they
// were read.
bool IsRewrite(const model::History& history, NodeId node, uint64_t log_offset, std::string held,
               std::string_view bytes) {
  for (const model::Damage& damage : history.damages) {
    const uint64_t index = damage.begin - log_offset;
    if (damage.kind == model::Damage::Kind::kBitFlip && damage.node == node &&
        index < held.size()) {
      held[index] = bytes[index];
    }
  }
  return held == bytes;
}

}  // namespace

void DiskWatch::Watch(NodeId id, sim::Node& node, model::Contract contract) {
  watched_.resize(history_.nodes.size());
  written_.resize(history_.shards.size());
  watched_[id].node = &node;
  sim::VirtualDisk& disk = node.disk();
  std::vector<model::Replica>& replicas = history_.shards[recorder_.node(id).group].replicas;
  if (contract.sync_flush && notes_appends_) {
    disk.ObserveSyncs([this, id, index = replicas.size()](std::string_view path, Duration began) {
      const std::optional<uint64_t> file = model::LogOffsetOf(path);
      if (!file) return;
      model::Replica& replica = history_.shards[recorder_.node(id).group].replicas[index];
      replica.syncs.push_back({began, recorder_.now(), *file});
    });
  }
  replicas.push_back({id, std::move(contract),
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
    history_.disturbances.back().slowness = Duration(0);
  } else if (usage.most <= 100 && watched.full) {
    recorder_.EndDisturbance(*std::exchange(watched.full, std::nullopt), kRestartDelay);
  }
}

void DiskWatch::OnWrite(NodeId id, std::string_view path, uint64_t offset, std::string_view bytes) {
  NoteUsage(id);
  const std::optional<uint64_t> file = model::LogOffsetOf(path);
  if (file || path.starts_with(model::kQueueFolder)) ++writes_;
  if (!file || !notes_appends_) return;
  model::Shard& shard = history_.shards[recorder_.node(id).group];
  if (!shard.has_controller && shard.master().node != id) {
    model::Replica& slave = shard.replicas[id - shard.replicas.front().node];
    std::vector<model::Extent>& extents = slave.extents;
    const uint64_t end = *file + offset + bytes.size();
    slave.furthest_copy = std::max(slave.furthest_copy, end);
    // A log begins with no zeros, so those erase a failed copy. Later ones may end a segment.
    const bool grows = extents.empty() ? bytes.find_first_not_of('\0') != std::string_view::npos
                                       : extents.back().end < end;
    if (shard.master().contract.copies_needed > 1 && grows) {
      extents.push_back({recorder_.now(), end});
    }
    return;
  }
  Watched& watched = watched_[id];
  if (*file + offset < watched.furthest_write &&
      IsRewrite(history_, id, *file + offset, watched.node->disk().Peek(path, offset, bytes.size()),
                bytes)) {
    return;
  }
  watched.furthest_write = std::max(watched.furthest_write, *file + offset + bytes.size());
  if (shard.has_controller && !IsOriginal(id, *file + offset, bytes)) {
    return NoteReplications(id, *file + offset, bytes);
  }
  NoteAppends(id, *file + offset, bytes);
}

// Whether the node writes as a master. A slave may be given back a record that it once wrote.
bool DiskWatch::IsOriginal(NodeId id, uint64_t log_offset, std::string_view bytes) const {
  const std::optional<model::RecordLabel> label = model::ReadLabel(bytes);
  if (label ? label->store_ip != watched_[id].node->ip() : !model::IsEndOfSegment(bytes))
    return false;
  const size_t size = label ? label->size : bytes.size();
  const auto [begin, end] =
      written_[recorder_.node(id).group].by_end.equal_range(log_offset + size);
  return std::none_of(begin, end, [&](const auto& entry) {
    const model::Append& known = history_.appends[entry.second];
    if (known.log_offset != log_offset) return false;
    if (label && IsFlippedCopy(known, bytes.substr(0, size))) return true;
    // A master whose write has failed may write another record there within the millisecond.
    return !label || (known.node == id && known.store_time == label->store_time &&
                      known.offset == label->queue_offset &&
                      history_.queues[known.queue].number == label->queue_number &&
                      known.message == recorder_.catalog().FindMessage(label->unique_key));
  });
}

// Whether the bytes are those of the append, as flipped bits have left them at some time.
bool DiskWatch::IsFlippedCopy(const model::Append& append, std::string_view bytes) const {
  std::string mended;
  for (const Flip& flip : written_[append.shard].flips | std::views::reverse) {
    const uint64_t index = flip.log_offset - append.log_offset;
    if (flip.at < append.at || index >= bytes.size()) continue;
    if (mended.empty()) mended = bytes;
    if (mended[index] == flip.after) mended[index] = flip.before;
  }
  return !mended.empty() && model::Hash(mended) == append.hash;
}

// Whether the bytes are those of the append, as a power loss has left them on its writer.
bool DiskWatch::IsTornCopy(const model::Append& append, std::string_view bytes) const {
  const auto tore_it = [&](const model::Damage& damage) {
    return damage.kind == model::Damage::Kind::kPowerLoss && damage.node == append.node &&
           damage.at >= append.at && damage.begin < append.log_end() &&
           append.log_offset < damage.end;
  };
  const std::optional<model::RecordLabel> label = model::ReadLabel(bytes);
  // Either field may have been left with zeros.
  return label && label->size == append.size && (label->store_time & ~append.store_time) == 0 &&
         (label->store_ip & ~watched_[append.node].node->ip()) == 0 &&
         std::ranges::any_of(history_.damages, tore_it);
}

void DiskWatch::NoteReplications(NodeId id, uint64_t log_offset, std::string_view bytes) {
  const uint32_t shard = recorder_.node(id).group;
  const Written& written = written_[shard];
  // Zeros erase a write that failed.
  if (bytes.find_first_not_of('\0') == std::string_view::npos) return;
  for (auto entry = written.by_end.upper_bound(log_offset);
       entry != written.by_end.end() && entry->first <= log_offset + bytes.size(); ++entry) {
    const model::Append& append = history_.appends[entry->second];
    // Masters write equal markers. One matters only where it takes the place of a slave's record.
    if (append.queue == model::kNone && append.log_offset >= written.forked_until) continue;
    // A master's failed write may cover a record that it has lost, or one of a longer branch.
    if (append.node == id || (written.forked_until > 0 &&
                              std::min(append.log_offset, log_offset) <= written.forked_until)) {
      const uint64_t from = std::max(append.log_offset, log_offset);
      model::SegmentReader log = model::ReadLog(history_.shards[shard].On(id));
      std::string record(
          from > append.log_offset ? log.At(append.log_offset, from - append.log_offset) : "");
      record += bytes.substr(from - log_offset, append.log_end() - from);
      if (model::Hash(record) != append.hash && !IsFlippedCopy(append, record) &&
          !IsTornCopy(append, record)) {
        continue;
      }
    }
    history_.replications.push_back({recorder_.now(), id, entry->second});
  }
}

void DiskWatch::NoteAppends(NodeId id, uint64_t log_offset, std::string_view bytes) {
  const uint32_t shard = recorder_.node(id).group;
  Catalog& catalog = recorder_.catalog();
  while (!bytes.empty()) {
    const std::optional<model::RecordLabel> label = model::ReadLabel(bytes);
    if (!label && !model::IsEndOfSegment(bytes)) return;
    const size_t size = label ? label->size : bytes.size();
    model::Append append{.at = recorder_.now(),
                         .shard = shard,
                         .node = id,
                         .log_offset = log_offset,
                         .hash = model::Hash(bytes.substr(0, size)),
                         .size = static_cast<uint32_t>(size)};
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
      if (append.message == model::kNone) NoteReviveRecord(recorder_, shard, *label, bytes);
      // A topic that springs up on one broker after another changes under its clients.
      if (queue.on_demand && queue.role == model::Queue::Role::kPlain && append.offset == 0) {
        recorder_.NoteMishap(id);
      }
    }
    if (history_.shards[shard].has_controller) {
      auto& [by_end, forked_until, flips] = written_[shard];
      const uint64_t highest = by_end.empty() ? 0 : by_end.rbegin()->first;
      if (log_offset < highest) forked_until = std::max(highest, append.log_end());
      by_end.emplace(append.log_end(), history_.appends.size());
    }
    history_.appends.push_back({append});
    log_offset += size;
    bytes.remove_prefix(size);
  }
}

void DiskWatch::OnRemoval(NodeId id, std::string_view path, sim::WallTime modified) {
  NoteUsage(id);
  const std::optional<uint64_t> file = model::LogOffsetOf(path);
  if (!file) return;
  sim::Node& node = *watched_[id].node;
  // Listing all of the log's files for each removal would be quadratic.
  const uint64_t segment = history_.shards[recorder_.node(id).group].On(id).contract.log_segment;
  const auto lacks = [&](uint64_t offset) {
    return node.disk().Paths(fmt::format("{}{:020}", model::kLogFolder, offset)).empty();
  };
  const sim::WallTime clock = node.clock().PeekWall();
  history_.removals.push_back(
      {.node = id,
       .at = recorder_.now(),
       .log_offset = *file,
       .was_oldest = *file == 0 || lacks(*file - segment),
       .was_newest = lacks(*file + segment),
       .age = clock - modified,
       .time_of_day = clock - std::chrono::floor<std::chrono::days>(clock)});
}

void DiskWatch::NoteDamage(model::Damage::Kind kind, NodeId id,
                           const std::vector<sim::DiskDamage>& damage) {
  model::Damage fact{.kind = kind, .node = id, .at = recorder_.now(), .begin = UINT64_MAX};
  for (const auto& [path, range, flipped] : damage) {
    const std::optional<uint64_t> file = model::LogOffsetOf(path);
    if (!file) continue;
    fact.begin = std::min(fact.begin, *file + range.begin);
    fact.end = std::max(fact.end, *file + range.end);
    if (flipped == 0) continue;
    const char after = watched_[id].node->disk().Peek(path, range.begin, 1)[0];
    written_[recorder_.node(id).group].flips.push_back(
        {fact.at, fact.begin, static_cast<char>(after ^ flipped), after});
  }
  if (fact.end > 0 || kind == model::Damage::Kind::kWipe) history_.damages.push_back(fact);
  NoteUsage(id);
}

}  // namespace hotfire::scenarios
