#include "hotfire/broker/store/segmented_log.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/protocol/json.h"
#include "hotfire/sim/runtime/buffer.h"

namespace hotfire::broker {
namespace {

constexpr size_t kNameSize = 20;

std::optional<uint64_t> OffsetInName(std::string_view name) {
  const std::optional<int64_t> offset = ParseInteger(name);
  if (name.size() != kNameSize || !offset || *offset < 0) return std::nullopt;
  return *offset;
}

}  // namespace

std::string SegmentedLog::PathOf(uint64_t offset) const {
  return fmt::format("{}/{:020}", directory_, offset);
}

sim::Task<sim::Status> SegmentedLog::Open() {
  const auto names = co_await disk_.List(directory_);
  HOTFIRE_CO_TRY(names.status());
  for (const std::string& name : *names) {
    const std::optional<uint64_t> offset = OffsetInName(name);
    if (!offset) continue;
    if (files_.empty()) begin_ = *offset;
    auto file = co_await disk_.Open(PathOf(*offset), sim::OpenMode::kExisting);
    HOTFIRE_CO_TRY(file.status());
    const auto info = co_await (*file)->Stat();
    HOTFIRE_CO_TRY(info.status());
    // A crash can leave the last file short, while it is being made or cut.
    const bool sized =
        info->size == segment_size_ || (info->size < segment_size_ && &name == &names->back());
    if (!sized || *offset % segment_size_ != 0) {
      co_return absl::FailedPreconditionError(
          fmt::format("{} is not a segment of {} bytes", PathOf(*offset), segment_size_));
    }
    if (*offset != files_end()) {
      co_return absl::FailedPreconditionError(fmt::format("{} is missing", PathOf(files_end())));
    }
    if (info->size < segment_size_) HOTFIRE_CO_TRY(co_await (*file)->Resize(segment_size_));
    files_.push_back(*std::move(file));
  }
  end_ = flushed_ = begin_;
  // The last process may have ended before it synced the making or the removal of a file.
  co_return co_await SyncNames();
}

sim::Task<sim::Status> SegmentedLog::SyncNames() {
  if (!names_synced_) HOTFIRE_CO_TRY(co_await disk_.SyncDirectory(directory_));
  names_synced_ = true;
  co_return absl::OkStatus();
}

sim::Task<sim::Status> SegmentedLog::RemoveFile(uint64_t offset) {
  // One at a time, so that a power loss leaves no gap.
  HOTFIRE_CO_TRY(co_await SyncNames());
  names_synced_ = false;
  const sim::Status status = co_await disk_.Remove(PathOf(offset));
  co_return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

sim::Task<sim::Status> SegmentedLog::RemoveFilesFrom(uint64_t offset) {
  if (half_made_) HOTFIRE_CO_TRY(co_await RemoveFile(files_end()));
  half_made_ = false;
  while (!files_.empty() && files_end() > offset) {
    HOTFIRE_CO_TRY(co_await RemoveFile(files_end() - segment_size_));
    files_.pop_back();
    torn_ = 0;
    end_ = std::min(end_, files_end());
    flushed_ = std::min(flushed_, end_);
  }
  co_return co_await SyncNames();
}

sim::Task<sim::StatusOr<sim::WallTime>> SegmentedLog::FirstFileTime() const {
  const auto info = co_await FileAt(begin_).Stat();
  HOTFIRE_CO_TRY(info.status());
  co_return info->modified;
}

sim::Task<sim::Status> SegmentedLog::DropFirstFile() {
  HOTFIRE_ASSERT(files_.size() > 1 && flushed_ >= begin_ + segment_size_);
  HOTFIRE_CO_TRY(co_await RemoveFile(begin_));
  files_.pop_front();
  begin_ += segment_size_;
  co_return absl::OkStatus();
}

sim::Task<sim::Status> SegmentedLog::Cut(uint64_t end, uint64_t flushed) {
  HOTFIRE_ASSERT(begin_ <= end && end <= files_end());
  HOTFIRE_CO_TRY(co_await RemoveFilesFrom(SegmentOf(end) + segment_size_));
  if (end < files_end()) {
    // Zeroes the tail, or old records could line up with new ones and come back.
    sim::File& file = FileAt(end);
    HOTFIRE_CO_TRY(co_await file.Resize(end % segment_size_));
    torn_ = 0;
    end_ = std::min(end_, end);
    flushed_ = std::min(flushed_, end_);
    HOTFIRE_CO_TRY(co_await file.Resize(segment_size_));
    HOTFIRE_CO_TRY(co_await file.Sync());
  }
  end_ = end;
  flushed_ = std::clamp(flushed, begin_, end);
  must_rewrite_ = flushed_ < end_;
  torn_ = 0;  // An end that has moved on leaves them in a segment's unused end.
  co_return absl::OkStatus();
}

sim::Task<sim::Status> SegmentedLog::Restart(uint64_t begin) {
  HOTFIRE_ASSERT(begin % segment_size_ == 0);
  // Emptied first: no later start sees a queue without files, so none would sync their removal.
  HOTFIRE_CO_TRY(co_await Cut(begin_, begin_));
  HOTFIRE_CO_TRY(co_await RemoveFilesFrom(0));
  begin_ = end_ = flushed_ = begin;
  co_return absl::OkStatus();
}

sim::Task<sim::Status> SegmentedLog::AddFile() {
  half_made_ = true;
  auto file = co_await disk_.Open(PathOf(files_end()), sim::OpenMode::kCreate);
  HOTFIRE_CO_TRY(file.status());
  HOTFIRE_CO_TRY(co_await (*file)->Resize(segment_size_));
  HOTFIRE_CO_TRY(co_await (*file)->Sync());
  HOTFIRE_CO_TRY(co_await disk_.SyncDirectory(directory_));
  files_.push_back(*std::move(file));
  half_made_ = false;
  co_return absl::OkStatus();
}

sim::Task<sim::Status> SegmentedLog::Read(uint64_t offset, std::span<char> into) const {
  HOTFIRE_ASSERT(into.size() <= LeftInSegment(offset));
  if (offset < begin_ || offset >= files_end()) {
    co_return absl::OutOfRangeError(PathOf(SegmentOf(offset)) + " is gone");
  }
  const std::shared_ptr<sim::File> file = files_[(offset - begin_) / segment_size_];
  const auto count = co_await file->Read(offset % segment_size_, into);
  HOTFIRE_CO_TRY(count.status());
  if (*count == into.size()) co_return absl::OkStatus();
  if (offset + *count < end_) co_return absl::DataLossError(PathOf(SegmentOf(offset)) + " shrank");
  // A Cut that failed halfway has left the file short.
  std::ranges::fill(into.subspan(*count), '\0');
  co_return absl::OkStatus();
}

// Left alone, the whole records of a failed batch would come back after a crash.
sim::Task<sim::Status> SegmentedLog::EraseTornBytes() {
  const std::string zeros(torn_, '\0');
  // A page that finds no space now was not written then.
  co_return UnlessFull(co_await FileAt(end_).Write(end_ % segment_size_, zeros));
}

sim::Task<sim::Status> SegmentedLog::Mend() {
  HOTFIRE_CO_TRY(co_await EraseTornBytes());
  const bool rewrites = std::exchange(must_rewrite_, true);
  HOTFIRE_CO_TRY(co_await FileAt(end_).Sync());
  must_rewrite_ = rewrites;
  torn_ = 0;
  co_return absl::OkStatus();
}

sim::Task<sim::Status> SegmentedLog::Append(std::string_view bytes) {
  HOTFIRE_ASSERT(bytes.size() <= LeftInSegment(end_));
  if (is_torn()) HOTFIRE_CO_TRY(co_await EraseTornBytes());
  torn_ = 0;
  if (end_ == files_end()) HOTFIRE_CO_TRY(co_await AddFile());
  sim::Status status = co_await FileAt(end_).Write(end_ % segment_size_, bytes);
  if (status.ok()) {
    end_ += bytes.size();
  } else {
    torn_ = bytes.size();
    status.Update(co_await EraseTornBytes());
  }
  co_return status;
}

sim::Task<sim::Status> SegmentedLog::Rewrite(uint64_t from, uint64_t to) {
  sim::Buffer page;
  for (; from < to; from += page.size()) {
    page.Clear();
    const uint64_t at = from % segment_size_;
    const uint64_t size = std::min(to - from, kPageSize - at % kPageSize);
    HOTFIRE_CO_TRY(co_await Read(from, page.Extend(size)));
    const sim::Status status = co_await FileAt(from).Write(at, page.view());
    // The unused end of a segment has no pages, and needs none.
    const bool blank = page.view().find_first_not_of('\0') == std::string_view::npos;
    HOTFIRE_CO_TRY(blank ? UnlessFull(status) : status);
  }
  co_return absl::OkStatus();
}

sim::Task<sim::Status> SegmentedLog::Flush() {
  const uint64_t target = end_;
  // It stays set unless every sync is seen to succeed, since this task may be cancelled.
  const bool rewrites = std::exchange(must_rewrite_, true);
  while (flushed_ < target) {
    const uint64_t stop = std::min(target, SegmentOf(flushed_) + segment_size_);
    if (rewrites) HOTFIRE_CO_TRY(co_await Rewrite(flushed_, stop));
    HOTFIRE_CO_TRY(co_await FileAt(flushed_).Sync());
    flushed_ = stop;
  }
  must_rewrite_ = false;
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
