#include "hotfire/broker/store/read_record.h"

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/protocol/frame.h"

namespace hotfire::broker {

sim::Task<sim::StatusOr<Record>> ReadRecord(const SegmentedLog& log, uint64_t offset,
                                            sim::Buffer& bytes) {
  const auto none = [] { return absl::NotFoundError("no record starts at this offset"); };
  // Once for the fixed part, which begins with the size, and once for the whole.
  uint64_t size = Record::kFixedSize;
  for (int read = 0; read < 2; ++read) {
    if (offset >= log.end() || size > log.end() - offset || size > log.LeftInSegment(offset) ||
        size < Record::kFixedSize || size > kMaxFrameSize) {
      co_return none();
    }
    bytes.Clear();
    const sim::Status status = co_await log.Read(offset, bytes.Extend(size));
    HOTFIRE_CO_TRY(absl::IsOutOfRange(status) ? none() : status);
    size = LoadInteger<uint32_t>(bytes.data());
  }
  std::string_view rest = bytes.view();
  const std::optional<Record> record = TakeRecord(rest);
  if (!record || static_cast<uint64_t>(record->log_offset) != offset) co_return none();
  co_return *record;
}

}  // namespace hotfire::broker
