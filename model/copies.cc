// Replays the masters' appends, to find which copies were cut or altered and who had seen them.
#include "hotfire/model/copies.h"

#include <algorithm>
#include <utility>

#include "hotfire/model/store_format.h"

namespace hotfire::model {

void Copies::Log::Push(const Copy& copy) {
  records.push_back(&copy);
  last_of_queue[copy.queue] = &copy;
}

void Copies::Log::Pop() {
  last_of_queue[records.back()->queue] = records.back()->same_queue();
  records.pop_back();
}

void Copies::Log::Follow(const Copy& copy) {
  // Masters write equal markers, so one shows where a log ends but not whose it is.
  const bool is_marker = copy.queue == kNone;
  while (is_marker && !records.empty() && records.back()->log_end() > copy.log_offset) Pop();
  if (copy.previous() == (records.empty() ? nullptr : records.back())) return Push(copy);
  if (is_marker) return;
  std::vector<const Copy*> missing;
  for (const Copy* wanted = &copy;; wanted = wanted->previous()) {
    while (!records.empty() && records.back() != wanted &&
           (wanted == nullptr || records.back()->log_offset >= wanted->log_offset)) {
      Pop();
    }
    if (wanted == nullptr || (!records.empty() && records.back() == wanted)) break;
    missing.push_back(wanted);
  }
  for (; !missing.empty(); missing.pop_back()) Push(*missing.back());
}

Copies::Copies(const History& history, const Timeline& timeline)
    : history_(history),
      timeline_(timeline),
      all_(history.appends),
      logs_(history.nodes.size()),
      appends_(history.queues.size()),
      by_offset_(history.queues.size()),
      latest_(history.sends.size(), kNone) {
  uint32_t added = 0;
  auto removal = history.removals.begin();
  auto copied = history.replications.begin();
  const auto clean_until = [&](Duration at) {
    for (; removal != history.removals.end() && removal->at < at; ++removal) Clean(*removal);
  };
  const auto replay_until = [&](Duration at) {
    for (; copied != history.replications.end() && copied->at <= at && copied->append < added;
         ++copied) {
      clean_until(copied->at);
      logs_[copied->node].Follow(all_[copied->append]);
    }
    clean_until(at);
  };
  for (; added < all_.size(); ++added) {
    replay_until(all_[added].at);
    Add(all_[added]);
  }
  replay_until(kForever);
  for (uint32_t shard = 0; shard < history.shards.size(); ++shard) {
    CompareWithDisk(shard);
    if (history.shards[shard].has_controller) CutAbandoned(shard);
  }
  MarkSeen();
  for (Cut& cut : cuts_) {
    if (history.shards[cut.shard].has_controller) cut.reason = WhyAbandoned(*cut.first);
  }
}

void Copies::Add(Copy& copy) {
  copy = Copy{static_cast<const Append&>(copy)};  // The history may have been judged before.
  CutLog(copy.shard, copy.node, copy.log_offset, copy.at);
  Log& log = logs_[copy.node];
  copy.links.previous = copy.LinkTo(log.records.empty() ? nullptr : log.records.back());
  copy.links.same_queue = copy.LinkTo(log.last_of_queue[copy.queue]);
  log.Push(copy);
  if (copy.queue == kNone) return;
  appends_[copy.queue].push_back(&copy);
  const auto succeed = [&](uint32_t& latest) {
    return copy.LinkTo(Numbered(std::exchange(latest, IndexOf(copy))));
  };
  if (copy.message != kNone) copy.links.same_message = succeed(latest_[copy.message]);
  if (static_cast<uint64_t>(copy.offset) > history_.appends.size()) return;
  std::vector<uint32_t>& by_offset = by_offset_[copy.queue];
  by_offset.resize(std::max<size_t>(by_offset.size(), copy.offset + 1), kNone);
  copy.links.same_offset = succeed(by_offset[copy.offset]);
}

// A write at `offset` shows that the node's log had been cut back to there. Where masters change,
// another replica may yet bring back what it lost.
void Copies::CutLog(uint32_t shard, NodeId node, uint64_t offset, Duration at) {
  Log& log = logs_[node];
  const std::vector<const Copy*>& records = log.records;
  size_t first = records.size();
  while (first > 0 && records[first - 1]->log_end() > offset) --first;
  if (first == records.size()) return;
  Cut* cut = nullptr;
  if (!history_.shards[shard].has_controller) {
    // The marker that ends a segment stands for all the rest of it.
    const Copy& last = *records.back();
    const uint64_t segment = ContractOf(last).log_segment;
    const uint64_t end =
        last.queue == kNone ? (last.log_offset / segment + 1) * segment : last.log_end();
    cut = &cuts_.emplace_back(Cut{shard, records[first]->log_offset, end, at, records[first]});
    cut->reason = WhyCut(*cut, first);
  }
  for (; records.size() > first; log.Pop()) Edit(*records.back()).cut = cut;
}

// Masters that fail over write a tree of logs. Each branch but the last master's is cut.
void Copies::CutAbandoned(uint32_t shard) {
  const std::vector<const Copy*>& log = LogOf(shard);
  std::vector<bool> survives(all_.size());
  for (const Copy* copy : log) survives[IndexOf(*copy)] = true;
  for (Copy& copy : all_) {
    if (copy.shard != shard || survives[IndexOf(copy)]) continue;
    copy.cut = copy.previous() != nullptr ? copy.previous()->cut : nullptr;
    // Nothing shows who has copied the marker that ends a segment.
    if (copy.cut == nullptr && copy.queue == kNone) continue;
    if (copy.cut == nullptr) {
      const auto rival = std::ranges::upper_bound(log, copy.log_offset, {}, &Copy::log_end);
      const Duration noticed = rival == log.end() ? history_.ended : (*rival)->at;
      copy.cut = &cuts_.emplace_back(Cut{shard, copy.log_offset, 0, noticed, &copy});
    }
    copy.cut->end = std::max(copy.cut->end, copy.log_end());
  }
}

// Recovery and truncation remove files too, but always the newest.
void Copies::Clean(const Removal& removal) {
  for (uint32_t shard = 0; shard < history_.shards.size() && !removal.was_newest; ++shard) {
    if (!HasLed(shard, removal.node)) continue;
    const std::vector<const Copy*>& log = logs_[removal.node].records;
    const uint64_t end = removal.log_offset + history_.shards[shard].master().contract.log_segment;
    auto copy = std::ranges::lower_bound(log, removal.log_offset, {}, &Copy::log_offset);
    for (; copy != log.end() && (*copy)->log_offset < end; ++copy) {
      if ((*copy)->cleaned == nullptr) Edit(**copy).cleaned = &removal;
    }
  }
}

void Copies::CompareWithDisk(uint32_t shard) {
  const Replica& master = history_.shards[shard].master();
  SegmentReader disk = ReadLog(master);
  const std::vector<const Copy*>& log = LogOf(shard);
  for (const Copy* copy : log) {
    // Nothing shows when a slave copied the marker that ends a segment, but it goes with its file.
    if (copy->queue == kNone && copy->previous() != nullptr)
      Edit(*copy).cleaned = copy->previous()->cleaned;
    Edit(*copy).altered =
        copy->is_retained() && Hash(disk.At(copy->log_offset, copy->size)) != copy->hash;
  }
  size_t kept = log.size();
  // One that is master only in name may have stopped copying in the middle of a record.
  const auto is_absent = [&](const Copy& copy) {
    const Duration since = copy.node == master.node ? copy.at : Duration(0);
    const bool was_copied = history_.shards[shard].has_controller &&
                            timeline_.FirstWipe(master.node, since, history_.ended) != nullptr;
    return copy.altered && !disk.Reaches(was_copied ? copy.log_end() : copy.log_offset + 1);
  };
  while (kept > 0 && is_absent(*log[kept - 1])) --kept;
  if (kept < log.size()) CutLog(shard, master.node, log[kept]->log_offset, history_.ended);
}

void Copies::MarkSeen() {
  for (MessageId message = 0; message < history_.sends.size(); ++message) {
    if (const Copy* copy = Acked(message)) Edit(*copy).acked = true;
  }
  for (const Tenure& tenure : history_.tenures) {
    for (const Delivery& delivery : tenure.deliveries) {
      const Copy* copy = Delivered(tenure, delivery);
      if (copy == nullptr) continue;
      Edit(*copy).delivered = true;
      if (copy->cut == nullptr) continue;
      const Fetch* fetch = FetchOf(tenure, delivery.offset);
      Edit(*copy).served_by_master |= fetch == nullptr || fetch->broker == copy->node;
    }
  }
}

const Copy* Copies::Delivered(const Tenure& tenure, const Delivery& delivery) const {
  const Copy* copy = Find(delivery.message, tenure.queue, delivery.offset, delivery.at);
  const Copy* latest = At(tenure.queue, delivery.offset);
  if (copy == nullptr || latest == nullptr || latest->same_offset() == nullptr) return copy;
  // The message may have been at this offset twice, and only the earlier one when it was fetched.
  const Fetch* fetch = FetchOf(tenure, delivery.offset);
  if (fetch == nullptr) return copy;
  copy = Find(delivery.message, tenure.queue, delivery.offset, fetch->served);
  if (copy == nullptr || !history_.shards[copy->shard].has_controller) return copy;
  // A deposed master, or its slave, serves the twin that it wrote last.
  Duration last{0};
  for (const Copy* twin = latest; twin; twin = twin->same_offset()) {
    if (twin->message != delivery.message || twin->at > fetch->served) continue;
    const Duration written = WrittenBy(*twin, fetch->broker, fetch->served).value_or(Duration(0));
    if (written <= last) continue;
    last = written;
    copy = twin;
  }
  return copy;
}

const Copy* Copies::Acked(MessageId message) const {
  const Send& send = history_.sends[message];
  if (send.queue == kNone) return nullptr;
  if (!send.is_staged()) return Find(message, send.queue, send.offset, send.acked);
  // The reply names the queue that it is bound for, but its offset in the one where it waits.
  const Copy* found = nullptr;
  for (const Copy* copy = Of(message); copy != nullptr; copy = copy->same_message()) {
    if (copy->shard != history_.queues[send.queue].shard || copy->offset != send.offset ||
        copy->at > send.acked || copy->group != kNone) {
      continue;
    }
    // It may have been released before the reply came, and have taken the same offset there.
    if (history_.queues[copy->queue].is_staging()) return copy;
    if (found == nullptr) found = copy;
  }
  return found;
}

const Copy* Copies::At(QueueId queue, int64_t offset) const {
  const std::vector<uint32_t>& by_offset = by_offset_[queue];
  return static_cast<uint64_t>(offset) < by_offset.size() ? Numbered(by_offset[offset]) : nullptr;
}

const Copy* Copies::Find(MessageId message, QueueId queue, int64_t offset, Duration by) const {
  const Copy* found = nullptr;
  // A transaction can have thousands of copies, but an offset has few. An absurd one is not
  // indexed.
  const Copy* latest = message == kNone ? nullptr : At(queue, offset);
  for (const Copy* copy = latest != nullptr ? latest : Of(message); copy != nullptr;
       copy = latest != nullptr ? copy->same_offset() : copy->same_message()) {
    if (copy->message != message || copy->queue != queue || copy->offset != offset || copy->at > by)
      continue;
    // A deposed master may write the twin of its successor's copy.
    if (copy->cut == nullptr) return copy;
    if (found == nullptr) found = copy;
  }
  return found;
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
