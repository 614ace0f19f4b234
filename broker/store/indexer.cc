#include "hotfire/broker/store/indexer.h"

#include <algorithm>

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/protocol/frame.h"

namespace hotfire::broker {

void Indexer::Restart(uint64_t offset, uint64_t queued) {
  Resume(offset);
  dispatched_ = queued;
  waiting_.clear();
}

void Indexer::Resume(uint64_t offset) {
  obstacle_ = Obstacle::kNone;
  parsed_ = offset;
  partial_.Clear();
}

void Indexer::CutAt(uint64_t offset, uint64_t queued) {
  Resume(offset);
  dispatched_ = queued;
  while (!waiting_.empty() && waiting_.back().entry.log_end() > offset) waiting_.pop_back();
  for (size_t index = 0; index < queues_.size(); ++index) {
    queues_[index].set_next(queues_[index].max());
    queues_[index].ForgetDoubtBeyond(offset);
  }
  for (const Waiting& each : waiting_) {
    if (each.entry.log_end() > each.queue->deleted_up_to()) each.queue->set_next(each.offset + 1);
  }
}

// A message that waits out a delay level has its due time in place of a tag.
int64_t Indexer::TagCodeOf(const Record& record) const {
  const std::vector<Millis>& levels = settings_.message_delay_level;
  if (record.topic != topic::kSchedule || levels.empty()) return TagCode(record.properties);
  const Millis delay = levels[std::min<size_t>(record.queue_id, levels.size() - 1)];
  // Unsigned, since a damaged store time can be anything.
  return static_cast<int64_t>(static_cast<uint64_t>(record.store_timestamp) + delay.count());
}

void Indexer::Add(ConsumeQueue& queue, const Record& record, size_t size) {
  queue.set_next(record.queue_offset + 1);
  queue.doubted().reset();
  const QueueEntry entry{.log_offset = static_cast<uint64_t>(record.log_offset),
                         .size = static_cast<uint32_t>(size),
                         .tag_code = TagCodeOf(record)};
  waiting_.push_back({&queue, record.queue_offset, entry, record.store_timestamp, std::nullopt});
  keys_.Add(record, size);
}

bool Indexer::IsWaiting(uint64_t log_offset) const {
  return std::ranges::binary_search(
      waiting_, log_offset, {}, [](const Waiting& waiting) { return waiting.entry.log_offset; });
}

bool Indexer::CanFollow(const ConsumeQueue& queue, int64_t offset) const {
  if (offset == queue.next() || offset == 0) return true;
  // An empty queue can have missed records, but no more than fit in the log that it never saw.
  const uint64_t unseen = std::max(log_.begin(), queue.deleted_up_to()) / Record::kFixedSize;
  // So can one that began again with a record which the next master had doubted.
  const bool is_new = queue.min() == queue.next() || queue.next() == 1;
  return is_new && offset > queue.next() && static_cast<uint64_t>(offset) <= unseen;
}

// A queue returns to 0 when its topic is deleted and made again, which a master does not tell its
// slaves. But a damaged offset can read 0 too. So that record goes to the end, as in Apache, and
// the queue begins again with it only if the next one says 1.
Indexer::Obstacle Indexer::Follow(ConsumeQueue& queue, Record& record, size_t size) {
  std::optional<QueueEntry> first;
  if (record.queue_offset == 1) first = queue.doubted();
  if (!first && !CanFollow(queue, record.queue_offset)) return Obstacle::kOutOfSequence;
  const bool is_doubted = record.queue_offset == 0 && queue.min() < queue.next();
  if (is_doubted) record.queue_offset = queue.next();
  Add(queue, record, size);
  waiting_.back().first = first;
  if (is_doubted) queue.doubted() = waiting_.back().entry;
  return Obstacle::kNone;
}

Indexer::Obstacle Indexer::Accept(std::string_view bytes) {
  const size_t size = bytes.size();
  std::optional<Record> record = TakeRecord(bytes);
  if (!record || static_cast<uint64_t>(record->log_offset) != parsed_ ||
      !IsTopicName(record->topic) || record->queue_id < 0 ||
      (settings_.check_crc_on_recover && !ignores_crcs_ && record->body_crc != Crc(record->body))) {
    return Obstacle::kGarbage;
  }
  if ((record->sys_flag & Record::kUncommitted) != 0) return Obstacle::kNone;
  ConsumeQueue& queue = queues_.Get(record->topic, record->queue_id);
  if (parsed_ + size <= queue.deleted_up_to()) return Obstacle::kNone;
  if (parsed_ + size <= dispatched_) {
    dispatched_time_ = record->store_timestamp;
    return record->queue_offset < queue.next() ? Obstacle::kNone : Obstacle::kOutOfSequence;
  }
  // No checksum covers the properties, so one that was written only in part would pass as sound.
  if (record->properties.ends_with('\0')) return Obstacle::kGarbage;
  return Follow(queue, *record, size);
}

Indexer::Obstacle Indexer::Parse(std::string_view& bytes) {
  while (bytes.size() >= kBlankSize) {
    const auto size = ByteReader(bytes).Read<uint32_t>();
    const uint64_t left = log_.LeftInSegment(parsed_);
    if (LoadInteger<uint32_t>(&bytes[4]) == kBlankMagic && size == left) {
      parsed_ += left;
      bytes = {};
      break;
    }
    if (size > kMaxFrameSize || size + kBlankSize > left) return Obstacle::kGarbage;
    if (size > bytes.size()) break;
    if (const Obstacle found = Accept(bytes.substr(0, size)); found != Obstacle::kNone)
      return found;
    parsed_ += size;
    bytes.remove_prefix(size);
  }
  return Obstacle::kNone;
}

void Indexer::Feed(uint64_t offset, std::string_view bytes) {
  if (obstacle_ != Obstacle::kNone || offset < parsed_) return;
  HOTFIRE_ASSERT(offset == wanted());
  const uint64_t end = offset + bytes.size();
  // Only the record that was begun earlier is pieced together. The rest are read where they lie.
  while (!partial_.empty() && !bytes.empty()) {
    const size_t needed =
        partial_.size() < kBlankSize ? kBlankSize : LoadInteger<uint32_t>(partial_.data());
    const std::string_view piece = bytes.substr(0, needed - partial_.size());
    partial_.Append(piece);
    bytes.remove_prefix(piece.size());
    std::string_view rest = partial_.view();
    obstacle_ = Parse(rest);
    if (rest.empty()) partial_.Clear();
    if (obstacle_ != Obstacle::kNone || parsed_ >= end) return;  // A blank covers what is left.
  }
  if (!partial_.empty()) return;
  obstacle_ = Parse(bytes);
  partial_.Append(bytes);
}

sim::Task<sim::Status> Indexer::Dispatch(uint64_t limit) {
  while (CanDispatch(limit)) {
    const Waiting next = waiting_.front();
    if (next.entry.log_end() > next.queue->deleted_up_to()) {
      sim::Status status;
      if (next.first) status = co_await next.queue->Append(0, *next.first);
      if (status.ok()) status = co_await next.queue->Append(next.offset, next.entry);
      lacks_space_ = absl::IsResourceExhausted(status);
      has_failed_ = !status.ok();
      if (!status.ok()) co_return status;
      if (next.entry.log_offset < log_.begin()) next.queue->ExpireAll();
    }
    waiting_.pop_front();
    dispatched_ = next.entry.log_end();
    dispatched_time_ = next.store_time;
  }
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
