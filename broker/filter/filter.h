// Which messages a subscription takes: "*", tags such as "a || b", or an SQL92 condition on
// properties.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::broker {

class Condition;

class Filter {
 public:
  // Fails with kInvalidArgument, and says where the expression is wrong.
  static sim::StatusOr<Filter> Parse(FilterType type, std::string_view expression);

  bool takes_all() const { return tags_.empty() && condition_ == nullptr; }
  // What a broker can tell from a queue entry. Different tags can share a code.
  bool MayMatch(int64_t tag_code) const;
  // Whether a broker must also read the record, and ask Matches.
  bool reads_properties() const { return condition_ != nullptr; }
  bool Matches(std::string_view properties) const;

 private:
  std::vector<std::string> tags_;  // Empty takes all.
  std::vector<int32_t> codes_;
  std::shared_ptr<const Condition> condition_;
};

}  // namespace hotfire::broker
