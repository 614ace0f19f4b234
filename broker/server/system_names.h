// The topics and groups that every broker has, under Apache's names.
#pragma once

#include "hotfire/broker/protocol/admin_bodies.h"
#include "hotfire/broker/server/broker.h"

namespace hotfire::broker {

// Of a topic that only the broker itself writes.
bool IsSystemTopic(std::string_view name);

// Those that these settings call for.
ByName<TopicConfig> BuiltInTopics(const BrokerOptions& options);
std::span<const std::string_view> BuiltInGroups();

// No operator may change or delete these, or any system topic.
Names ReservedTopics(const BrokerOptions& options);

}  // namespace hotfire::broker
