// Replays the masters' appends, to find which copies were cut or altered and who had seen them.
#include "hotfire/model/copies.h"

#include <algorithm>
#include <utility>

#include "hotfire/model/store_format.h"

namespace hotfire::model {

Copies::Copies(const History& history, const Timeline& timeline)
    : history_(history),
      timeline_(timeline),
      logs_(history.shards.size()),
      appends_(history.queues.size()),
      by_offset_(history.queues.size()),
      latest_(history.sends.size()) {
  all_.reserve(history.appends.size());
  std::vector<std::vector<Copy*>> queues(history.queues.size());
  auto removal = history.removals.begin();
  const auto clean_until = [&](Duration at) {
    for (; removal != history.removals.end() && removal->at < at; ++removal) Clean(*removal);
  };
  for (const Append& append : history.appends) {
    clean_until(append.at);
    Copy& copy = all_.emplace_back(Copy{append});
    CutLog(copy.shard, copy.log_offset, copy.at);
    logs_[copy.shard].push_back(&copy);
    if (copy.queue != kNone) Add(copy, queues);
  }
  clean_until(kForever);
  for (uint32_t shard = 0; shard < logs_.size(); ++shard) CompareWithDisk(shard);
  MarkSeen();
}

void Copies::Add(Copy& copy, std::vector<std::vector<Copy*>>& queues) {
  std::vector<Copy*>& queue = queues[copy.queue];
  while (!queue.empty() && queue.back()->cut != nullptr) queue.pop_back();
  copy.expected_offset = queue.empty() ? 0 : queue.back()->offset + 1;
  queue.push_back(&copy);
  appends_[copy.queue].push_back(&copy);
  if (copy.message != kNone) copy.same_message = std::exchange(latest_[copy.message], &copy);
  if (static_cast<uint64_t>(copy.offset) > history_.appends.size()) return;
  std::vector<Copy*>& by_offset = by_offset_[copy.queue];
  by_offset.resize(std::max<size_t>(by_offset.size(), copy.offset + 1));
  copy.same_offset = std::exchange(by_offset[copy.offset], &copy);
}

// A write at `offset` shows that the log had been cut back to there.
void Copies::CutLog(uint32_t shard, uint64_t offset, Duration at) {
  std::vector<Copy*>& log = logs_[shard];
  size_t first = log.size();
  while (first > 0 && log[first - 1]->log_end() > offset) --first;
  if (first == log.size()) return;
  Cut& cut = cuts_.emplace_back(Cut{shard, log[first]->log_offset, log.back()->log_end(), at});
  cut.reason = WhyCut(cut, first);
  for (; log.size() > first; log.pop_back()) log.back()->cut = &cut;
}

// Recovery removes files too, but always the newest.
void Copies::Clean(const Removal& removal) {
  for (uint32_t shard = 0; shard < logs_.size() && !removal.was_newest; ++shard) {
    const Replica& master = history_.shards[shard].master();
    if (master.node != removal.node) continue;
    const uint64_t end = removal.log_offset + master.contract.log_segment;
    auto copy = std::ranges::lower_bound(logs_[shard], removal.log_offset, {}, &Copy::log_offset);
    for (; copy != logs_[shard].end() && (*copy)->log_offset < end; ++copy)
      (*copy)->cleaned = &removal;
  }
}

void Copies::CompareWithDisk(uint32_t shard) {
  SegmentReader disk = ReadLog(history_.shards[shard].master());
  const std::vector<Copy*>& log = logs_[shard];
  for (Copy* copy : log) {
    copy->altered =
        copy->is_retained() && Hash(disk.At(copy->log_offset, copy->size)) != copy->hash;
  }
  size_t kept = log.size();
  while (kept > 0 && log[kept - 1]->altered && !disk.Reaches(log[kept - 1]->log_offset + 1)) --kept;
  if (kept < log.size()) CutLog(shard, log[kept]->log_offset, history_.ended);
}

void Copies::MarkSeen() {
  const auto mutable_copy = [&](const Copy* copy) { return &all_[copy - all_.data()]; };
  for (MessageId message = 0; message < history_.sends.size(); ++message) {
    if (const Copy* copy = Acked(message)) mutable_copy(copy)->acked = true;
  }
  for (const Tenure& tenure : history_.tenures) {
    const NodeId master = history_.MasterOf(tenure.queue).node;
    for (const Delivery& delivery : tenure.deliveries) {
      const Copy* copy = Delivered(tenure, delivery);
      if (copy == nullptr) continue;
      mutable_copy(copy)->delivered = true;
      if (copy->cut == nullptr) continue;
      const Fetch* fetch = FetchOf(tenure, delivery.offset);
      mutable_copy(copy)->served_by_master |= fetch == nullptr || fetch->broker == master;
    }
  }
}

const Copy* Copies::Delivered(const Tenure& tenure, const Delivery& delivery) const {
  const Copy* copy = Find(delivery.message, tenure.queue, delivery.offset, delivery.at);
  if (copy == nullptr || copy->same_offset == nullptr) return copy;
  // The message may have been at this offset twice, and only the earlier one when it was fetched.
  const Fetch* fetch = FetchOf(tenure, delivery.offset);
  return fetch == nullptr ? copy
                          : Find(delivery.message, tenure.queue, delivery.offset, fetch->served);
}

const Copy* Copies::Acked(MessageId message) const {
  const Send& send = history_.sends[message];
  if (send.queue == kNone) return nullptr;
  if (!send.is_staged()) return Find(message, send.queue, send.offset, send.acked);
  // The reply names the queue that it is bound for, but its offset in the one where it waits.
  const Copy* copy = Of(message);
  while (copy != nullptr && (copy->shard != history_.queues[send.queue].shard ||
                             copy->offset != send.offset || copy->at > send.acked)) {
    copy = copy->same_message;
  }
  return copy;
}

const Copy* Copies::At(QueueId queue, int64_t offset) const {
  const std::vector<Copy*>& by_offset = by_offset_[queue];
  return static_cast<uint64_t>(offset) < by_offset.size() ? by_offset[offset] : nullptr;
}

const Copy* Copies::Find(MessageId message, QueueId queue, int64_t offset, Duration by) const {
  const Copy* copy = Of(message);
  while (copy != nullptr && (copy->queue != queue || copy->offset != offset || copy->at > by)) {
    copy = copy->same_message;
  }
  return copy;
}

Sight SightOf(const Tenure& tenure, const Delivery& delivery) {
  const Fetch* fetch = FetchOf(tenure, delivery.offset);
  return fetch == nullptr ? Sight{.by = delivery.at} : Sight{fetch->broker, fetch->served};
}

const Fetch* FetchOf(const Tenure& tenure, int64_t offset) {
  const auto fetch = std::ranges::upper_bound(tenure.fetches, offset, {}, &Fetch::to);
  return fetch != tenure.fetches.end() && fetch->from <= offset ? &*fetch : nullptr;
}

}  // namespace hotfire::model
