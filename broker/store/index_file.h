// One file of the key index, in Apache's format: a header, hash slots, and entries that each name
// the one before them in their slot. The slots stay in memory until the file is full, since on disk
// nearly every key would dirty a page of its own.
#pragma once

#include <memory>
#include <optional>

#include "hotfire/broker/config/settings.h"
#include "hotfire/broker/store/slot_table.h"
#include "hotfire/sim/runtime/buffer.h"
#include "hotfire/sim/runtime/disk.h"

namespace hotfire::broker {

// One task may change it while any number read.
class IndexFile {
 public:
  static constexpr const char* kDirectory = "index";
  static std::string PathOf(int64_t name);

  // Entries are numbered from 1.
  struct Header {
    int64_t begin_time = 0;
    int64_t end_time = 0;
    uint64_t begin_offset = 0;
    uint64_t end_offset = 0;
    uint32_t used_slots = 0;
    uint32_t count = 1;
  };

  struct Entry {
    uint32_t hash = 0;
    uint64_t log_offset = 0;
    int32_t seconds = 0;  // Since begin_time, or zero if the clock has gone back.
    uint32_t previous = 0;
  };

  // The file is made by the first Flush.
  IndexFile(sim::Disk& disk, const BrokerSettings& settings, int64_t name)
      : disk_(disk),
        slot_count_(settings.max_hash_slot_num),
        capacity_(settings.max_index_num),
        name_(name) {}

  // Opens a sealed file, or, given a count, one of which only so many entries are to be trusted.
  // Fails with kFailedPrecondition if it is damaged, or was made with other settings.
  sim::Task<sim::Status> Open(std::optional<uint32_t> count);

  int64_t name() const { return name_; }
  const Header& header() const { return header_; }
  bool full() const { return header_.count >= capacity_; }
  // The most disk space that the slots can take.
  uint64_t most_slot_bytes() const;

  void Add(uint32_t hash, uint64_t log_offset, int64_t store_time);
  // Makes the header and the entries durable.
  sim::Task<sim::Status> Flush();
  // The same, with the slots.
  sim::Task<sim::Status> SaveSlots();
  // The same, for a full file, which then needs no memory.
  sim::Task<sim::Status> Seal();

  // The number of the newest entry in this hash's slot, or zero.
  sim::Task<sim::StatusOr<uint32_t>> Newest(uint32_t hash) const;
  sim::Task<sim::StatusOr<Entry>> Read(uint32_t number) const;

 private:
  uint64_t PlaceOfEntry(uint64_t number) const;
  sim::Task<sim::Status> ReadAt(uint64_t place, size_t size, sim::Buffer& out) const;
  sim::Task<sim::Status> RebuildSlots();
  sim::Task<sim::Status> Create();

  sim::Disk& disk_;
  uint64_t slot_count_;
  uint64_t capacity_;
  int64_t name_;
  std::unique_ptr<sim::File> file_;
  Header header_;
  std::optional<SlotTable> slots_ = SlotTable();  // None once it is sealed.
  uint32_t synced_ = 1;
  sim::Buffer tail_;  // The entries from `synced_` on.
};

}  // namespace hotfire::broker
