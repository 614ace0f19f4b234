// A run of bytes that grows at its end and expires at its start, kept in files of one size that are
// named by their first offset. The commit log is one, and so is each consume queue.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "hotfire/sim/runtime/disk.h"

namespace hotfire::broker {

// For a write that can wait until there is space.
inline sim::Status UnlessFull(const sim::Status& status) {
  return absl::IsResourceExhausted(status) ? absl::OkStatus() : status;
}

// One task may append while a second flushes, a third drops files and any number read.
class SegmentedLog {
 public:
  static constexpr uint64_t kPageSize = 4096;

  SegmentedLog(sim::Disk& disk, std::string directory, uint64_t segment_size)
      : disk_(disk), directory_(std::move(directory)), segment_size_(segment_size) {}

  // Finds the files. They do not say where the data ends: the caller finds out, and calls Cut.
  // Fails with kFailedPrecondition if they were made with another segment size.
  sim::Task<sim::Status> Open();

  // Makes `end` the end for good. The bytes from `flushed` on may not be durable yet.
  sim::Task<sim::Status> Cut(uint64_t end, uint64_t flushed);

  // Drops every file, and starts afresh at the first offset of a segment.
  sim::Task<sim::Status> Restart(uint64_t begin);

  // When the first file was last written.
  sim::Task<sim::StatusOr<sim::WallTime>> FirstFileTime() const;
  // Removes the first file, which is flushed and is not the last. The removal is durable after
  // SyncNames, and before any later one.
  sim::Task<sim::Status> DropFirstFile();
  sim::Task<sim::Status> SyncNames();

  uint64_t begin() const { return begin_; }
  uint64_t end() const { return end_; }
  uint64_t flushed() const { return flushed_; }
  uint64_t files_end() const { return begin_ + files_.size() * segment_size_; }
  uint64_t segment_size() const { return segment_size_; }
  uint64_t SegmentOf(uint64_t offset) const { return offset - offset % segment_size_; }
  uint64_t LeftInSegment(uint64_t offset) const { return segment_size_ - offset % segment_size_; }

  // Whether a flush is worth its cost, by Apache's rule.
  bool HasDirtyPages(uint64_t least) const {
    return end_ > flushed_ && (end_ / kPageSize - flushed_ / kPageSize >= least ||
                               SegmentOf(end_) > SegmentOf(flushed_));
  }

  // The range lies in one segment. Fails with kOutOfRange if that has no file.
  sim::Task<sim::Status> Read(uint64_t offset, std::span<char> into) const;

  // `bytes` fit in the segment. After a failure the end is where it was.
  sim::Task<sim::Status> Append(std::string_view bytes);
  // Whether the disk may hold bytes of a failed append after the end.
  bool is_torn() const { return torn_ > 0; }
  // Erases those for good. It must not overlap an append or a flush.
  sim::Task<sim::Status> Mend();
  // Leaves the rest of the segment unused, unless it is full already.
  void SkipToNextSegment() { end_ = SegmentOf(end_ + segment_size_ - 1); }

  // Makes durable what was appended before the call.
  sim::Task<sim::Status> Flush();

 private:
  std::string PathOf(uint64_t offset) const;
  sim::File& FileAt(uint64_t offset) const { return *files_[(offset - begin_) / segment_size_]; }
  sim::Task<sim::Status> AddFile();
  sim::Task<sim::Status> RemoveFile(uint64_t offset);
  sim::Task<sim::Status> RemoveFilesFrom(uint64_t offset);
  sim::Task<sim::Status> Rewrite(uint64_t from, uint64_t to);
  sim::Task<sim::Status> EraseTornBytes();

  sim::Disk& disk_;
  std::string directory_;
  uint64_t segment_size_;
  std::deque<std::shared_ptr<sim::File>> files_;  // A read keeps its file open.
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
  uint64_t flushed_ = 0;
  // A failed sync can leave bytes that read back but that no later sync saves.
  bool must_rewrite_ = false;
  bool names_synced_ = false;
  bool half_made_ = false;  // A failure may have left a file after the last.
  size_t torn_ = 0;         // Bytes after the end that a failed append may have written.
};

}  // namespace hotfire::broker
