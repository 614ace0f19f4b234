#include "hotfire/broker/store/checkpoint.h"

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {
namespace {

constexpr const char* kCheckpointPath = "checkpoint";
constexpr const char* kAbortPath = "abort";
constexpr size_t kFileSize = 4096;

// Apache's fields take the first 40 bytes. Ours follow them, and then a CRC of all that,
// which no longer holds once Apache has run on the store.
constexpr size_t kOffsetAt = 64;
constexpr size_t kIndexAt = kOffsetAt + 8;
constexpr size_t kCrcAt = kIndexAt + 20;

uint32_t CrcOf(std::string_view file) { return Crc(file.substr(0, kCrcAt)); }

}  // namespace

sim::Task<sim::StatusOr<std::optional<Checkpoint>>> LoadCheckpoint(sim::Disk& disk) {
  const auto file = co_await sim::ReadFile(disk, kCheckpointPath);
  if (absl::IsNotFound(file.status())) co_return std::nullopt;
  HOTFIRE_CO_TRY(file.status());
  if (file->size() != kFileSize || LoadInteger<uint32_t>(&(*file)[kCrcAt]) != CrcOf(*file)) {
    co_return std::nullopt;
  }
  ByteReader in(std::string_view(*file).substr(kOffsetAt));
  co_return Checkpoint{in.Read<uint64_t>(),
                       LoadInteger<int64_t>(file->data()),
                       {in.Read<uint64_t>(), in.Read<int64_t>(), in.Read<uint32_t>()}};
}

sim::Task<sim::Status> SaveCheckpoint(sim::Disk& disk, Checkpoint checkpoint) {
  std::string bytes(kFileSize, '\0');
  StoreInteger<int64_t>(bytes.data(), checkpoint.store_time);
  StoreInteger<int64_t>(&bytes[8], checkpoint.store_time);
  StoreInteger<uint64_t>(&bytes[kOffsetAt], checkpoint.offset);
  StoreInteger<uint64_t>(&bytes[kIndexAt], checkpoint.index.offset);
  StoreInteger<int64_t>(&bytes[kIndexAt + 8], checkpoint.index.file);
  StoreInteger<uint32_t>(&bytes[kIndexAt + 16], checkpoint.index.count);
  StoreInteger<uint32_t>(&bytes[kCrcAt], CrcOf(bytes));
  // In place, so that a full disk does not keep the store from opening.
  const auto file = co_await disk.Open(kCheckpointPath, sim::OpenMode::kCreate);
  HOTFIRE_CO_TRY(file.status());
  HOTFIRE_CO_TRY(co_await (*file)->Write(0, bytes));
  co_return co_await (*file)->Sync();
}

sim::Task<sim::StatusOr<bool>> MarkRunning(sim::Disk& disk) {
  const sim::Status found = (co_await disk.Open(kAbortPath, sim::OpenMode::kExisting)).status();
  if (!found.ok()) {
    if (!absl::IsNotFound(found)) co_return found;
    HOTFIRE_CO_TRY((co_await disk.Open(kAbortPath, sim::OpenMode::kCreate)).status());
  }
  HOTFIRE_CO_TRY(co_await disk.SyncDirectory(""));
  co_return !found.ok();
}

sim::Task<sim::Status> MarkStopped(sim::Disk& disk) {
  HOTFIRE_CO_TRY(co_await disk.Remove(kAbortPath));
  co_return co_await disk.SyncDirectory("");
}

}  // namespace hotfire::broker
