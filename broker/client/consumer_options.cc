#include "hotfire/broker/client/consumer_options.h"

#include <fmt/core.h>

#include <stdexcept>

#include "hotfire/broker/filter/filter.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {

void ConsumerOptions::Require(bool holds, std::string_view problem) const {
  if (!holds) throw std::logic_error(fmt::format("consumer \"{}\": {}", group, problem));
}

void ConsumerOptions::Check() const {
  Require(!group.empty() && IsTopicName(std::string(topic::kRetryPrefix) + group),
          "the group is not 1 to 120 letters, digits and %_-|");
  Require(IsTopicName(subscription.topic), "the topic is not 1 to 127 letters, digits and %_-|");
  const sim::Status filter = Filter::Parse(subscription.type, subscription.expression).status();
  Require(filter.ok(), sim::MessageOf(filter));
  Require(max_retries.value_or(0) >= 0, "max_retries is negative");
}

}  // namespace hotfire::broker
