// The model's own reading of RocketMQ's files, so that a bug in the broker's cannot hide itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hotfire/model/history.h"

namespace hotfire::model {

inline constexpr std::string_view kLogFolder = "commitlog/";
inline constexpr std::string_view kQueueFolder = "consumequeue/";

inline constexpr size_t kBodyAt = 88;  // In a record.

// How a history stands for a body or a record.
uint64_t Hash(std::string_view bytes);

// The fields of a record that say what it is and where it belongs.
struct RecordLabel {
  std::string_view topic;
  int32_t queue_number = 0;
  int64_t queue_offset = 0;
  int64_t store_time = 0;
  uint32_t store_ip = 0;
  int32_t retries = 0;
  std::string_view unique_key;
  std::string_view real_topic;  // Where a staged record is bound.
  size_t size = 0;
  uint32_t body_size = 0;
  bool compressed = false;
};

// None unless `bytes` begin with a whole record.
std::optional<RecordLabel> ReadLabel(std::string_view bytes);
bool IsEndOfSegment(std::string_view bytes);

// What a pop's checkpoint or ack says.
struct ReviveLabel {
  std::string_view group;
  std::string_view topic;
  int32_t queue_number = 0;
  int64_t start = 0;
  int64_t pop_time = 0;
  std::optional<Duration> invisible;  // Of a checkpoint.
  std::vector<int64_t> offsets;
};

// None unless the record, which `bytes` begin with, is in the revive topic or is bound for it.
std::optional<ReviveLabel> ReadReviveLabel(const RecordLabel& label, std::string_view bytes);

// The log offset at which this file of the commit log starts. None for any other file.
std::optional<uint64_t> LogOffsetOf(std::string_view path);

// Reads the commit log or one consume queue, a window at a time.
class SegmentReader {
 public:
  SegmentReader(const Replica& replica, std::string folder, uint64_t segment, size_t window)
      : replica_(replica), folder_(std::move(folder)), segment_(segment), window_(window) {}

  // Zeros stand for what was never written. The view lasts until the next call.
  std::string_view At(uint64_t offset, size_t size);
  // Whether the byte before `end`, or any soon after it or in a later file, was written.
  bool Reaches(uint64_t end) const;
  // Whether its first file starts there.
  bool BeginsAt(uint64_t offset) const;
  size_t CountFiles() const { return replica_.list(folder_).size(); }
  bool HasSegmentOf(uint64_t offset) const { return !Read(offset - offset % segment_, 1).empty(); }

 private:
  std::string PathOf(uint64_t offset) const;
  std::string Read(uint64_t offset, size_t most) const;

  const Replica& replica_;
  std::string folder_;
  uint64_t segment_;
  size_t window_;
  uint64_t begin_ = 0;
  std::string bytes_;
};

SegmentReader ReadLog(const Replica& replica);

class QueueReader {
 public:
  QueueReader(const History& history, const Replica& replica, QueueId queue);

  bool IsEmpty() const { return entries_.CountFiles() == 0; }
  bool Has(int64_t offset);
  bool EndsAt(int64_t offset);
  // Whether the entry at the record's queue offset points to it.
  bool Lists(const Append& record);

 private:
  SegmentReader entries_;
};

}  // namespace hotfire::model
