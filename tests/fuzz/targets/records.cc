// Commit-log records, the items of a batch, and a message's properties.
#include "hotfire/broker/protocol/record.h"
#include "hotfire/tests/fuzz/target.h"

namespace hotfire::fuzz {
namespace {

using namespace broker;

void TryProperties(std::string_view properties) {
  TagCode(properties);
  for (std::string_view rest = properties; !rest.empty();) {
    const size_t before = rest.size();
    const property::Pair pair = property::Take(rest);
    HOTFIRE_ASSERT(pair.name.size() + pair.value.size() + rest.size() <= before);
    HOTFIRE_ASSERT(rest.size() < before);
    JavaHash(property::Find(properties, pair.name));
  }
}

}  // namespace

void Try(std::string_view input) {
  TryProperties(input);
  for (std::string_view rest = input; const std::optional<Record> record = TakeRecord(rest);) {
    TryProperties(record->properties);
    sim::Buffer written;
    AppendRecord(written, *record);
    HOTFIRE_ASSERT(written.size() == record->size());
    std::string_view again = written.view();
    HOTFIRE_ASSERT(TakeRecord(again).value().body == record->body && again.empty());
  }
  for (std::string_view rest = input; const std::optional<BatchItem> item = TakeBatchItem(rest);) {
    sim::Buffer written;
    AppendBatchItem(written, *item);
    std::string_view again = written.view();
    HOTFIRE_ASSERT(TakeBatchItem(again).value().properties == item->properties && again.empty());
  }
}

}  // namespace hotfire::fuzz
