#include "hotfire/broker/raft/log.h"

#include <algorithm>

namespace hotfire::broker::raft {
namespace {

bool HoldsFrame(std::string_view bytes) {
  for (; !bytes.empty(); bytes.remove_prefix(1)) {
    if (TakeFrame(bytes)) return true;
  }
  return false;
}

}  // namespace

sim::Task<sim::StatusOr<bool>> Log::Open() {
  const auto file = co_await sim::ReadFile(host_.disk(), path_);
  if (absl::IsNotFound(file.status())) co_return true;
  HOTFIRE_CO_TRY(file.status());
  std::string_view rest = *file;
  while (const std::optional<std::string_view> record = TakeFrame(rest)) {
    if (!Replay(*record)) co_return absl::DataLossError(path_ + " is not a Raft log");
  }
  // The first record came by a rename, and one that has a successor had been synced.
  const bool sound = rest.size() < file->size() && !HoldsFrame(rest);
  if (!sound) {
    host_.Probe<"raft.log-damaged">();
    ballot_.standing = Standing::kLearner;
  } else if (!rest.empty()) {
    host_.Probe<"raft.log-torn">();
  }
  co_return sound;
}

sim::Buffer Log::RecordFrom(uint64_t first, bool with_snapshot) const {
  return MakeFrame([&](sim::Buffer& out) {
    AppendInteger<uint64_t>(out, ballot_.term);
    AppendInteger<uint32_t>(out, ballot_.vote);
    AppendInteger<uint8_t>(out, ballot_.standing);
    AppendInteger<uint64_t>(out, first);
    AppendInteger<uint8_t>(out, with_snapshot);
    if (with_snapshot) {
      AppendInteger<uint64_t>(out, base_.term);
      AppendText(out, snapshot_);
    }
    for (uint64_t index = first; index <= last(); ++index) AppendEntry(out, At(index));
  });
}

bool Log::Replay(std::string_view record) {
  ByteReader in(record);
  ballot_ = {in.Read<uint64_t>(), in.Read<uint32_t>(), static_cast<Standing>(in.Read<uint8_t>())};
  auto index = in.Read<uint64_t>();
  if (in.Read<uint8_t>() != 0) {
    base_ = {in.Read<uint64_t>(), index - 1};
    snapshot_ = in.Counted<uint32_t>();
  }
  if (index <= base_.index || index > last() + 1) return false;
  for (Entry& entry : ReadEntries(in)) Put(index++, std::move(entry));
  return in.ok();
}

void Log::Set(Ballot ballot) {
  if (std::exchange(ballot_, ballot) != ballot) ++changes_;
}

void Log::Put(uint64_t index, Entry entry) {
  HOTFIRE_ASSERT(base_.index < index && index <= last() + 1);
  entries_.resize(index - base_.index - 1);
  entries_.push_back(std::move(entry));
  first_unwritten_ = std::min(first_unwritten_, index);
  ++changes_;
}

void Log::Compact(Position base, std::string snapshot) {
  HOTFIRE_ASSERT(base.index > base_.index);
  const size_t kept = Holds(base) ? last() - base.index : 0;
  entries_.erase(entries_.begin(), entries_.end() - static_cast<ptrdiff_t>(kept));
  base_ = base;
  snapshot_ = std::move(snapshot);
  must_rewrite_ = true;
  ++changes_;
}

sim::Task<sim::Status> Log::Rewrite() {
  const sim::Buffer record = RecordFrom(base_.index + 1, true);
  file_.reset();
  HOTFIRE_CO_TRY(co_await sim::ReplaceFile(host_.disk(), path_, std::string(record.view())));
  auto file = co_await host_.disk().Open(path_, sim::OpenMode::kExisting);
  HOTFIRE_CO_TRY(file.status());
  file_ = *std::move(file);
  file_size_ = record.size();
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Log::Append(uint64_t first) {
  const sim::Buffer record = RecordFrom(first, false);
  HOTFIRE_CO_TRY(co_await file_->Write(file_size_, record.view()));
  file_size_ += record.size();
  co_await host_.FaultPoint<"controller.log-written">();
  co_return co_await file_->Sync();
}

sim::Task<sim::Status> Log::Sync() {
  const uint64_t wanted = changes_;
  if (synced_ == wanted) co_return absl::OkStatus();
  const sim::Permit lock = co_await syncing_.Lock();
  if (synced_ >= wanted) co_return absl::OkStatus();
  const uint64_t changes = changes_;
  const uint64_t first = std::exchange(first_unwritten_, last() + 1);
  const sim::Status status =
      co_await (std::exchange(must_rewrite_, false) ? Rewrite() : Append(first));
  if (status.ok()) {
    synced_ = changes;
  } else {
    // No later sync would save what this one failed to.
    must_rewrite_ = true;
    host_.Probe<"raft.sync-failed">();
    host_.Log("raft-sync-failed", "why", sim::MessageOf(status));
  }
  co_return status;
}

}  // namespace hotfire::broker::raft
