// Finds the commit log's records by UNIQ_KEY and KEYS. A key waits in memory until its record is
// durable, and then goes to a file in a batch. The checkpoint says how much of the files to trust;
// the rest is rebuilt from the log.
#pragma once

#include <deque>

#include "hotfire/broker/protocol/headers.h"
#include "hotfire/broker/protocol/record.h"
#include "hotfire/broker/store/checkpoint.h"
#include "hotfire/broker/store/index_file.h"
#include "hotfire/broker/store/segmented_log.h"
#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/pooled_containers.h"

namespace hotfire::broker {

class KeyIndex {
 public:
  KeyIndex(sim::Host& host, const BrokerSettings& settings, const SegmentedLog& log)
      : host_(host), settings_(settings), log_(log) {}

  // Catches up with the log, which is recovered and flushed. Until then Add does nothing.
  sim::Task<sim::Status> Open(IndexMark trusted);

  void Add(const Record& record, size_t size);
  // After the log was cut. Keys that are filed already stay, since a search reads each record.
  void CutAt(uint64_t end);

  bool has_batch() const { return pending_.size() >= kBatch; }
  // Moves mark() up to what the log has flushed. One task at a time.
  sim::Task<sim::Status> Flush();
  const IndexMark& mark() const { return mark_; }
  // Completes the last file for other readers. Fails with kResourceExhausted, rather than take the
  // disk over its first mark for that.
  sim::Task<sim::Status> SaveSlots();

  // Removes the files that lie wholly before the log, except the last.
  sim::Task<sim::Status> DropExpiredFiles();

  // Appends the matching records that end at or before `limit`, newest first.
  sim::Task<sim::StatusOr<QueryByKeyReply>> Find(QueryByKeyHeader query, uint64_t limit,
                                                 sim::Buffer& out);

 private:
  static constexpr size_t kBatch = 4096;

  struct Key {
    uint32_t hash;
    uint32_t size;
    uint64_t log_offset;
    int64_t store_time;
  };
  class Search;

  uint32_t Hash(std::string_view topic, std::string_view key);
  sim::Task<sim::Status> OpenFiles(const std::vector<int64_t>& names);
  sim::Task<sim::Status> CatchUp();
  sim::Task<sim::Status> StartFile();

  sim::Host& host_;
  const BrokerSettings& settings_;
  const SegmentedLog& log_;
  bool enabled_ = false;
  std::deque<std::shared_ptr<IndexFile>> files_;  // A search keeps its files open.
  sim::PooledDeque<Key> pending_;
  uint64_t added_ = 0;    // Where the last record ends.
  uint64_t filed_ = 0;    // The same, of those whose keys have left `pending_`.
  QueryByKeyReply last_;  // The last record's store time and offset.
  IndexMark mark_;
  sim::Buffer hashed_;
};

}  // namespace hotfire::broker
