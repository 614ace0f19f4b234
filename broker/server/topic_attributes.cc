#include "hotfire/broker/server/topic_attributes.h"

#include <fmt/core.h>

#include <algorithm>

namespace hotfire::broker {
namespace {

constexpr std::string_view kType = "message.type";
constexpr std::string_view kReserveTime = "reserve.time";

// Batch queues and compaction are not modelled, so only the defaults are.
bool MaySet(std::string_view name, std::string_view value, bool is_new) {
  if (name == kType) return NameOf(ParseMessageType(value)) == value;
  if (name == kReserveTime) return ParseInteger(value) >= -1;
  return is_new && ((name == "queue.type" && value == "SimpleCQ") ||
                    (name == "cleanup.policy" && value == "DELETE"));
}

bool Apply(TopicConfig& config, std::string_view change, bool is_new) {
  if (change.starts_with('-')) {
    const std::string_view name = change.substr(1);
    if (name == kReserveTime) return config.other_attributes.erase(name) > 0;
    return name == kType &&
           std::exchange(config.type, MessageType::kUnspecified) != MessageType::kUnspecified;
  }
  const size_t equals = change.find('=');
  if (!change.starts_with('+') || equals == std::string_view::npos) return false;
  const std::string_view name = change.substr(1, equals - 1);
  const std::string_view value = change.substr(equals + 1);
  if (!MaySet(name, value, is_new)) return false;
  if (name == kType) {
    config.type = ParseMessageType(value);
  } else {
    config.other_attributes[std::string(name)] = value;
  }
  return true;
}

}  // namespace

sim::Status ChangeAttributes(TopicConfig& config, std::string_view changes, bool is_new) {
  while (!changes.empty()) {
    const std::string_view change = changes.substr(0, changes.find(','));
    changes.remove_prefix(std::min(changes.size(), change.size() + 1));
    if (change == "+message.type=MIXED") return absl::UnimplementedError("no topic may be MIXED");
    if (!Apply(config, change, is_new)) {
      return absl::InvalidArgumentError(fmt::format("the topic cannot take '{}'", change));
    }
  }
  return absl::OkStatus();
}

}  // namespace hotfire::broker
