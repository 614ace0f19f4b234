// KeyIndex::Find. The index only proposes offsets: each record is read, and judged by itself.
#include <ranges>

#include "hotfire/broker/store/key_index.h"
#include "hotfire/broker/store/read_record.h"
#include "hotfire/broker/store/record_keys.h"

namespace hotfire::broker {

class KeyIndex::Search {
 public:
  Search(const SegmentedLog& log, const QueryByKeyHeader& query, uint64_t limit, sim::Buffer& out)
      : log_(log), query_(query), limit_(limit), out_(out) {}

  bool done() const { return found_ >= query_.most; }

  sim::Task<sim::Status> Try(uint64_t offset) {
    if (done() || offset >= limit_) co_return absl::OkStatus();
    const auto record = co_await ReadRecord(log_, offset, bytes_);
    if (absl::IsNotFound(record.status())) co_return absl::OkStatus();
    HOTFIRE_CO_TRY(record.status());
    if (offset + bytes_.size() > limit_ || !Matches(*record)) co_return absl::OkStatus();
    out_.Append(bytes_.view());
    ++found_;
    limit_ = offset;  // So that a record that is proposed twice is found once.
    co_return absl::OkStatus();
  }

  sim::Task<sim::Status> TryFile(const IndexFile& file, uint32_t hash) {
    const auto newest = co_await file.Newest(hash);
    HOTFIRE_CO_TRY(newest.status());
    for (uint32_t number = *newest; number != 0 && !done();) {
      const auto entry = co_await file.Read(number);
      HOTFIRE_CO_TRY(entry.status());
      if (entry->log_offset < log_.begin()) break;
      if (entry->hash == hash) HOTFIRE_CO_TRY(co_await Try(entry->log_offset));
      number = entry->previous;
    }
    co_return absl::OkStatus();
  }

 private:
  bool Matches(const Record& record) const {
    bool has_key = false;
    ForEachKey(record.properties, [&](std::string_view key) { has_key |= key == query_.key; });
    return has_key && record.topic == query_.topic && record.store_timestamp >= query_.begin &&
           record.store_timestamp <= query_.end;
  }

  const SegmentedLog& log_;
  const QueryByKeyHeader& query_;
  uint64_t limit_;
  sim::Buffer& out_;
  sim::Buffer bytes_;
  int32_t found_ = 0;
};

sim::Task<sim::StatusOr<QueryByKeyReply>> KeyIndex::Find(QueryByKeyHeader query, uint64_t limit,
                                                         sim::Buffer& out) {
  const uint32_t hash = Hash(query.topic, query.key);
  // Copies, since keys move to files and files go while this task is suspended.
  const QueryByKeyReply reply = last_;
  const std::vector<std::shared_ptr<IndexFile>> files(files_.rbegin(), files_.rend());
  std::vector<uint64_t> unfiled;
  for (const Key& key : std::views::reverse(pending_)) {
    if (key.hash == hash) unfiled.push_back(key.log_offset);
  }
  Search search(log_, query, limit, out);
  for (const uint64_t offset : unfiled) HOTFIRE_CO_TRY(co_await search.Try(offset));
  for (const auto& file : files) HOTFIRE_CO_TRY(co_await search.TryFile(*file, hash));
  co_return reply;
}

}  // namespace hotfire::broker
