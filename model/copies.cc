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
  for (const Append& append : history.appends) {
    Copy& copy = all_.emplace_back(Copy{append});
    CutLog(copy.shard, copy.log_offset, copy.at);
    logs_[copy.shard].push_back(&copy);
    if (copy.queue != kNone) Add(copy, queues);
  }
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

void Copies::CompareWithDisk(uint32_t shard) {
  SegmentReader disk = ReadLog(history_, history_.shards[shard].master());
  const std::vector<Copy*>& log = logs_[shard];
  for (Copy* copy : log) copy->altered = Hash(disk.At(copy->log_offset, copy->size)) != copy->hash;
  size_t kept = log.size();
  while (kept > 0 && log[kept - 1]->altered && !disk.Reaches(log[kept - 1]->log_offset + 1)) --kept;
  if (kept < log.size()) CutLog(shard, log[kept]->log_offset, history_.ended);
}

void Copies::MarkSeen() {
  const auto mutable_copy = [&](const Copy* copy) { return &all_[copy - all_.data()]; };
  for (MessageId message = 0; message < history_.sends.size(); ++message) {
    const Send& send = history_.sends[message];
    if (const Copy* copy = Find(message, send.queue, send.offset, send.acked)) {
      mutable_copy(copy)->acked = true;
    }
  }
  for (const Tenure& tenure : history_.tenures) {
    const NodeId master = history_.shards[history_.queues[tenure.queue].shard].master().node;
    for (const Delivery& delivery : tenure.deliveries) {
      const Fetch* fetch = FetchOf(tenure, delivery.offset);
      const Duration served = fetch != nullptr ? fetch->served : delivery.at;
      if (const Copy* copy = Find(delivery.message, tenure.queue, delivery.offset, served)) {
        mutable_copy(copy)->delivered = true;
        mutable_copy(copy)->served_by_master |= fetch == nullptr || fetch->broker == master;
      }
    }
  }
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

const Fetch* FetchOf(const Tenure& tenure, int64_t offset) {
  const auto fetch = std::ranges::upper_bound(tenure.fetches, offset, {}, &Fetch::to);
  return fetch != tenure.fetches.end() && fetch->from <= offset ? &*fetch : nullptr;
}

}  // namespace hotfire::model
