// Tag and SQL92 filters. The input is an expression, a line end and a message's properties.
#include "hotfire/broker/filter/filter.h"
#include "hotfire/broker/protocol/record.h"
#include "hotfire/tests/fuzz/split.h"
#include "hotfire/tests/fuzz/target.h"

namespace hotfire::fuzz {

void Try(std::string_view input) {
  const std::string_view expression = TakeUntil(input, '\n');
  for (const broker::FilterType type : {broker::FilterType::kTag, broker::FilterType::kSql92}) {
    const sim::StatusOr<broker::Filter> filter = broker::Filter::Parse(type, expression);
    if (!filter.ok()) {
      HOTFIRE_ASSERT(absl::IsInvalidArgument(filter.status()));
    } else if (filter->Matches(input)) {
      HOTFIRE_ASSERT(filter->MayMatch(broker::TagCode(input)));
    } else {
      HOTFIRE_ASSERT(!filter->takes_all());
    }
  }
}

}  // namespace hotfire::fuzz
