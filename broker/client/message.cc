#include "hotfire/broker/client/message.h"

#include <algorithm>

namespace hotfire::broker {

std::string_view MessageView::topic() const {
  if (!record_.topic.starts_with(topic::kRetryPrefix)) return record_.topic;
  const std::string_view original = property(property::kRetryTopic);
  return original.empty() ? record_.topic : original;
}

std::vector<std::string_view> MessageView::keys() const {
  std::vector<std::string_view> keys;
  for (std::string_view rest = property(property::kKeys); !rest.empty();) {
    const std::string_view key = rest.substr(0, rest.find(' '));
    if (!key.empty()) keys.push_back(key);
    rest.remove_prefix(std::min(key.size() + 1, rest.size()));
  }
  return keys;
}

sim::WallTime MessageView::born_time() const {
  return sim::WallTime(std::chrono::milliseconds(record_.born_timestamp));
}

sim::WallTime MessageView::store_time() const {
  return sim::WallTime(std::chrono::milliseconds(record_.store_timestamp));
}

MessageView MessageView::Retried() const {
  MessageView retried = *this;
  ++retried.record_.reconsume_times;
  return retried;
}

}  // namespace hotfire::broker
