#include "hotfire/broker/store/index_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/store/segmented_log.h"

namespace hotfire::broker {
namespace {

constexpr uint64_t kHeaderSize = 40;
constexpr uint64_t kSlotSize = 4;
constexpr uint64_t kEntrySize = 20;
constexpr uint32_t kScanBatch = 4096;

uint64_t PlaceOfSlot(uint64_t slot) { return kHeaderSize + slot * kSlotSize; }

IndexFile::Entry TakeEntry(ByteReader& in) {
  return {in.Read<uint32_t>(), in.Read<uint64_t>(), in.Read<int32_t>(), in.Read<uint32_t>()};
}

sim::Status Unusable(int64_t name) {
  return absl::FailedPreconditionError(IndexFile::PathOf(name) + " is damaged or has another size");
}

}  // namespace

std::string IndexFile::PathOf(int64_t name) { return fmt::format("{}/{:017}", kDirectory, name); }

uint64_t IndexFile::PlaceOfEntry(uint64_t number) const {
  return PlaceOfSlot(slot_count_) + number * kEntrySize;
}

uint64_t IndexFile::most_slot_bytes() const {
  return std::min(slot_count_ * kSlotSize, header_.used_slots * SegmentedLog::kPageSize);
}

sim::Task<sim::Status> IndexFile::ReadAt(uint64_t place, size_t size, sim::Buffer& out) const {
  out.Clear();
  const auto count = co_await file_->Read(place, out.Extend(size));
  HOTFIRE_CO_TRY(count.status());
  co_return *count == size ? absl::OkStatus() : absl::DataLossError(PathOf(name_) + " shrank");
}

sim::Task<sim::Status> IndexFile::Open(std::optional<uint32_t> count) {
  auto file = co_await disk_.Open(PathOf(name_), sim::OpenMode::kExisting);
  HOTFIRE_CO_TRY(file.status());
  file_ = *std::move(file);
  const auto info = co_await file_->Stat();
  HOTFIRE_CO_TRY(info.status());
  if (info->size != PlaceOfEntry(capacity_)) co_return Unusable(name_);
  sim::Buffer bytes;
  HOTFIRE_CO_TRY(co_await ReadAt(0, kHeaderSize, bytes));
  ByteReader in(bytes.view());
  header_ = {in.Read<int64_t>(),  in.Read<int64_t>(),  in.Read<uint64_t>(),
             in.Read<uint64_t>(), in.Read<uint32_t>(), in.Read<uint32_t>()};
  synced_ = header_.count = count.value_or(header_.count);
  if (count && *count > capacity_) co_return Unusable(name_);
  if (count) co_return co_await RebuildSlots();
  slots_.reset();
  co_return header_.count == capacity_ ? absl::OkStatus() : Unusable(name_);
}

sim::Task<sim::Status> IndexFile::RebuildSlots() {
  SlotTable slots(std::min<uint64_t>(synced_, slot_count_));
  sim::Buffer bytes;
  for (uint32_t number = 1; number < synced_;) {
    const size_t size = std::min(kScanBatch, synced_ - number) * kEntrySize;
    HOTFIRE_CO_TRY(co_await ReadAt(PlaceOfEntry(number), size, bytes));
    for (ByteReader in(bytes.view()); !in.empty(); ++number) {
      const Entry entry = TakeEntry(in);
      if (slots.Set(entry.hash % slot_count_, number) != entry.previous) co_return Unusable(name_);
      header_.end_offset = entry.log_offset;
    }
  }
  header_.used_slots = slots.size();
  slots_ = std::move(slots);
  co_return absl::OkStatus();
}

void IndexFile::Add(uint32_t hash, uint64_t log_offset, int64_t store_time) {
  HOTFIRE_ASSERT(slots_ && !full());
  if (header_.count == 1) {
    header_.begin_time = store_time;
    header_.begin_offset = log_offset;
  }
  const uint64_t since =
      static_cast<uint64_t>(std::max(store_time, header_.begin_time)) - header_.begin_time;
  AppendInteger<uint32_t>(tail_, hash);
  AppendInteger<uint64_t>(tail_, log_offset);
  AppendInteger<int32_t>(tail_, std::min<uint64_t>(since / 1000, INT32_MAX));
  AppendInteger<uint32_t>(tail_, slots_->Set(hash % slot_count_, header_.count++));
  header_.end_time = store_time;
  header_.end_offset = log_offset;
  header_.used_slots = slots_->size();
}

sim::Task<sim::Status> IndexFile::Create() {
  auto file = co_await disk_.Open(PathOf(name_), sim::OpenMode::kCreate);
  HOTFIRE_CO_TRY(file.status());
  HOTFIRE_CO_TRY(co_await (*file)->Resize(PlaceOfEntry(capacity_)));
  HOTFIRE_CO_TRY(co_await disk_.SyncDirectory(kDirectory));
  file_ = *std::move(file);
  co_return absl::OkStatus();
}

sim::Task<sim::Status> IndexFile::Flush() {
  if (file_ == nullptr) HOTFIRE_CO_TRY(co_await Create());
  sim::Buffer header;
  AppendInteger<int64_t>(header, header_.begin_time);
  AppendInteger<int64_t>(header, header_.end_time);
  AppendInteger<uint64_t>(header, header_.begin_offset);
  AppendInteger<uint64_t>(header, header_.end_offset);
  AppendInteger<uint32_t>(header, header_.used_slots);
  AppendInteger<uint32_t>(header, header_.count);
  if (!tail_.empty()) HOTFIRE_CO_TRY(co_await file_->Write(PlaceOfEntry(synced_), tail_.view()));
  HOTFIRE_CO_TRY(co_await file_->Write(0, header.view()));
  HOTFIRE_CO_TRY(co_await file_->Sync());
  synced_ = header_.count;
  tail_.Clear();
  co_return absl::OkStatus();
}

sim::Task<sim::Status> IndexFile::SaveSlots() {
  if (!slots_) co_return absl::OkStatus();
  std::vector<SlotTable::Cell> cells = slots_->cells();
  std::erase_if(cells, [](SlotTable::Cell cell) { return cell.entry == 0; });
  std::ranges::sort(cells, {}, &SlotTable::Cell::slot);
  if (file_ == nullptr) HOTFIRE_CO_TRY(co_await Create());
  // One write for each page that has a slot in use, so that the rest stay holes.
  for (auto cell = cells.begin(); cell != cells.end();) {
    const uint64_t start = PlaceOfSlot(cell->slot);
    const uint64_t stop = (start / SegmentedLog::kPageSize + 1) * SegmentedLog::kPageSize;
    std::string bytes;
    for (; cell != cells.end() && PlaceOfSlot(cell->slot) < stop; ++cell) {
      bytes.resize(PlaceOfSlot(cell->slot) + kSlotSize - start);
      StoreInteger<uint32_t>(&bytes[bytes.size() - kSlotSize], cell->entry);
    }
    HOTFIRE_CO_TRY(co_await file_->Write(start, bytes));
  }
  co_return co_await Flush();
}

sim::Task<sim::Status> IndexFile::Seal() {
  HOTFIRE_CO_TRY(co_await SaveSlots());
  slots_.reset();
  tail_ = {};
  co_return absl::OkStatus();
}

sim::Task<sim::StatusOr<uint32_t>> IndexFile::Newest(uint32_t hash) const {
  if (slots_) co_return slots_->Get(hash % slot_count_);
  sim::Buffer bytes;
  HOTFIRE_CO_TRY(co_await ReadAt(PlaceOfSlot(hash % slot_count_), kSlotSize, bytes));
  const auto number = LoadInteger<uint32_t>(bytes.data());
  co_return number < header_.count ? number : 0;
}

sim::Task<sim::StatusOr<IndexFile::Entry>> IndexFile::Read(uint32_t number) const {
  HOTFIRE_ASSERT(number > 0 && number < header_.count);
  sim::Buffer bytes;
  if (number >= synced_) {
    bytes.Append(tail_.view().substr((number - synced_) * kEntrySize, kEntrySize));
  } else {
    HOTFIRE_CO_TRY(co_await ReadAt(PlaceOfEntry(number), kEntrySize, bytes));
  }
  ByteReader in(bytes.view());
  Entry entry = TakeEntry(in);
  if (entry.previous >= number) entry.previous = 0;  // Damage must not make a loop.
  co_return entry;
}

}  // namespace hotfire::broker
