#include "hotfire/broker/filter/filter.h"

#include <algorithm>

#include "hotfire/broker/filter/parser.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {

sim::StatusOr<Filter> Filter::Parse(FilterType type, std::string_view expression) {
  Filter filter;
  if (type == FilterType::kSql92) {
    auto condition = ParseCondition(expression);
    if (!condition.ok()) return condition.status();
    filter.condition_ = std::make_shared<const Condition>(*std::move(condition));
    return filter;
  }
  if (expression.empty() || expression == "*") return filter;
  for (size_t begin = 0; begin < expression.size();) {
    const size_t end = std::min(expression.find("||", begin), expression.size());
    if (const std::string_view tag = Trim(expression.substr(begin, end - begin)); !tag.empty()) {
      filter.tags_.emplace_back(tag);
      filter.codes_.push_back(JavaHash(tag));
    }
    begin = end + 2;
  }
  if (filter.tags_.empty()) return absl::InvalidArgumentError("expected * or tags such as a || b");
  return filter;
}

bool Filter::MayMatch(int64_t tag_code) const {
  return codes_.empty() || std::ranges::count(codes_, static_cast<int32_t>(tag_code)) > 0;
}

bool Filter::Matches(std::string_view properties) const {
  if (condition_ != nullptr) return condition_->Holds(properties);
  return tags_.empty() ||
         std::ranges::count(tags_, property::Find(properties, property::kTags)) > 0;
}

}  // namespace hotfire::broker
