#include "hotfire/broker/protocol/draft.h"

#include <fmt/format.h>

#include <algorithm>

#include "hotfire/broker/protocol/json.h"

namespace hotfire::broker {

Draft::Draft(const Record& from, std::span<const property::Pair> changes) : record_(from) {
  Rewrite(changes);
}

std::string_view Draft::Find(std::string_view name) const {
  return property::Find(record_.properties, name);
}

void Draft::Rewrite(std::span<const property::Pair> changes) {
  sim::Buffer rewritten;
  const auto add = [&](property::Pair pair) {
    if (!pair.name.empty() && !pair.value.empty()) property::Append(rewritten, pair);
  };
  for (std::string_view rest = record_.properties; !rest.empty();) {
    const property::Pair pair = property::Take(rest);
    if (std::ranges::count(changes, pair.name, &property::Pair::name) == 0) add(pair);
  }
  std::ranges::for_each(changes, add);
  properties_ = std::move(rewritten);
  record_.properties = properties_.view();
}

void Draft::Set(std::string_view name, std::string_view value) {
  const property::Pair change{name, value};
  Rewrite({&change, 1});
}

void Draft::Set(std::string_view name, int64_t value) {
  const fmt::format_int digits(value);
  Set(name, {digits.data(), digits.size()});
}

void Draft::MoveTo(std::string_view topic, int32_t queue_id) {
  topic_ = sim::Buffer(topic);
  record_.topic = topic_.view();
  record_.queue_id = queue_id;
}

void Draft::Divert(std::string_view topic, int32_t queue_id) {
  Set(property::kRealTopic, record_.topic);
  Set(property::kRealQueue, record_.queue_id);
  MoveTo(topic, queue_id);
}

bool Draft::Restore() {
  const std::string_view topic = Find(property::kRealTopic);
  const int64_t queue_id = ParseInteger(Find(property::kRealQueue)).value_or(-1);
  if (!IsTopicName(topic) || queue_id < 0 || queue_id > INT32_MAX) return false;
  MoveTo(topic, static_cast<int32_t>(queue_id));
  return true;
}

}  // namespace hotfire::broker
