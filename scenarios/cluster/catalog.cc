#include "hotfire/scenarios/cluster/catalog.h"

#include <algorithm>
#include <charconv>

#include "hotfire/broker/filter/filter.h"
#include "hotfire/broker/pop/messages.h"
#include "hotfire/scenarios/cluster/bounds.h"
#include "hotfire/scenarios/cluster/errand_scripts.h"

namespace hotfire::scenarios {
namespace {

using model::kNone;
using Role = model::Queue::Role;
namespace topic = broker::topic;

// A key is a check digit, these zeros and the message's number.
constexpr std::string_view kKeyPadding = "00000000000000000000000";
constexpr size_t kNumberAt = 1 + kKeyPadding.size();
constexpr size_t kKeySize = kNumberAt + 2 * sizeof(MessageId);
constexpr std::string_view kHexDigits = "0123456789ABCDEF";

// With it, no flipped bit makes one message's key into another's.
char CheckDigitOf(MessageId message) {
  for (const int shift : {16, 8, 4}) message ^= message >> shift;
  return kHexDigits[message & 15];
}

uint32_t Find(const broker::ByName<uint32_t>& ids, std::string_view name) {
  const auto found = ids.find(name);
  return found == ids.end() ? kNone : found->second;
}

bool HasEqualIds(const ClientGroupPlan& group) {
  broker::ByName<int> uses;
  return std::ranges::any_of(group.members, [&](const auto& member) {
    return !member.second.client_id.empty() && ++uses[member.second.client_id] > 1;
  });
}

}  // namespace

std::string KeyOf(MessageId message) {
  std::string key(kKeySize, '0');
  key.front() = CheckDigitOf(message);
  for (size_t digit = kKeySize; message != 0; message >>= 4) {
    key[--digit] = kHexDigits[message & 15];
  }
  return key;
}

const FilterPlan& FilterOf(const ConsumerPlan& group, int member) {
  const auto own = group.members.find(member);
  return own != group.members.end() && own->second.filter ? *own->second.filter : group.filter;
}

Catalog::Catalog(const Plan& plan, const std::vector<PlannedNode>& nodes, model::History& history)
    : plan_(plan), nodes_(nodes), history_(history) {
  for (const PlannedNode& node : nodes) history.nodes.push_back(node.name);
  for (const BrokerGroup& group : BrokerGroupsOf(plan.cluster)) {
    shards_[group.name] = history.shards.size();
    history.shards.push_back(
        {.name = group.name, .has_controller = ControllersOf(plan.cluster) > 0});
  }
  for (const TopicPlan& topic : plan.topics) {
    topics_[topic.name] = history.topics.size();
    history.topics.push_back(topic.name);
  }
  for (size_t index = 0; index < plan.consumers.size(); ++index) AddGroup(index);
}

void Catalog::AddGroup(size_t index) {
  const ConsumerPlan& plan = plan_.consumers[index];
  const ClientGroupPlan& host =
      plan.shares_client.empty() ? plan : *scenarios::FindGroup(plan_, plan.shares_client);
  model::Group group{.name = plan.name,
                     .topic = FindTopic(plan.topic),
                     .commit = CommitBound(plan_, plan),
                     .broadcasting = plan.broadcasting,
                     .orderly = plan.orderly,
                     .from_last = !plan.from_first,
                     .has_equal_ids = !plan.broadcasting && !plan.pops && HasEqualIds(host),
                     .max_retries = RetryLimitOf(plan),
                     .pops = plan.pops};
  if (plan.pops) group.invisible = ClientSettingsOf(plan_, plan).pop_invisible_time;
  if (!plan.orderly && !plan.pulls && !plan.broadcasting) {
    group.consume_timeout = std::chrono::minutes(ClientSettingsOf(plan_, plan).consume_timeout);
  }
  for (const auto& [member, own] : plan.members) {
    if (!plan.broadcasting || !own.filter || *own.filter == plan.filter) continue;
    if (group.rivals.empty()) group.rivals.push_back({.filter = Predicate(plan.filter)});
    group.rivals.push_back({.filter = Predicate(*own.filter)});
  }
  for (NodeId node = 0; node < nodes_.size(); ++node) {
    const int member = nodes_[node].member;
    if (nodes_[node].residents.empty() || nodes_[node].group_name != host.name ||
        member >= plan.count)
      continue;
    if (member == 0 || plan.broadcasting) history_.groups.push_back(group);
    if (plan.broadcasting) history_.groups.back().name += "-" + std::to_string(member);
    const FilterPlan& filter = FilterOf(plan, member);
    history_.groups.back().members.push_back({node, Predicate(filter), Predicate(filter, true)});
    groups_[plan.name][node] = history_.groups.size() - 1;
  }
}

std::function<bool(MessageId)> Catalog::Predicate(const FilterPlan& filter, bool by_hash) const {
  if (filter == FilterPlan()) return {};
  return [this, by_hash, parsed = broker::Filter::Parse(filter.type, filter.expression).value()](
             MessageId message) {
    const model::Send& send = history_.sends[message];
    const std::vector<std::string>& tags = plan_.producers[send.workload].tags;
    sim::Buffer properties;
    if (!tags.empty())
      broker::property::Append(properties, {broker::property::kTags, tags[send.tag]});
    broker::property::Append(properties, {"n", std::to_string(message)});
    if (by_hash && !parsed.reads_properties())
      return parsed.MayMatch(broker::TagCode(properties.view()));
    return parsed.Matches(properties.view());
  };
}

uint32_t Catalog::FindTopic(std::string_view name) const { return Find(topics_, name); }
uint32_t Catalog::FindShard(std::string_view name) const { return Find(shards_, name); }

MessageId Catalog::FindMessage(std::string_view key) const {
  if (key.size() != kKeySize || !key.substr(1).starts_with(kKeyPadding)) return kNone;
  MessageId message = kNone;
  const char* const end = key.data() + key.size();
  const bool whole = std::from_chars(&key[kNumberAt], end, message, 16).ptr == end;
  const bool is_sound = whole && key.front() == CheckDigitOf(message);
  return is_sound && message < history_.sends.size() ? message : kNone;
}

uint32_t Catalog::FindGroup(std::string_view name, NodeId node) const {
  const auto group = groups_.find(name);
  if (group == groups_.end()) return kNone;
  const auto found = group->second.find(node);
  return found == group->second.end() ? kNone : found->second;
}

uint32_t Catalog::FindRetrier(std::string_view topic) const {
  for (const std::string_view prefix : {topic::kRetryPrefix, topic::kDeadLetterPrefix}) {
    if (!topic.starts_with(prefix)) continue;
    const auto found = std::ranges::find_if(history_.groups, [&](const model::Group& group) {
      if (group.pops && prefix == topic::kRetryPrefix) {
        return topic == broker::PopRetryTopicOf(group.name, history_.topics[group.topic]);
      }
      return !group.broadcasting && group.name == topic.substr(prefix.size());
    });
    if (found != history_.groups.end()) return found - history_.groups.begin();
  }
  return kNone;
}

model::Queue Catalog::Describe(uint32_t shard, std::string_view name, int32_t number) const {
  model::Queue queue{shard, std::string(name), number, Role::kPlain, FindTopic(name)};
  queue.on_demand = queue.owner == kNone || plan_.topics[queue.owner].auto_created;
  if (queue.owner != kNone) return queue;
  queue.deleted = name.starts_with(kDeletedTopicPrefix);
  queue.owner = FindRetrier(name);
  if (queue.owner != kNone) {
    queue.role = name.starts_with(topic::kRetryPrefix) ? Role::kRetry : Role::kDeadLetter;
    return queue;
  }
  queue.role = name == topic::kSchedule    ? Role::kSchedule
               : name == topic::kTimer     ? Role::kTimer
               : name == topic::kHalf      ? Role::kHalf
               : name == topic::kAbandoned ? Role::kAbandoned
                                           : Role::kOther;
  return queue;
}

QueueId Catalog::QueueOf(uint32_t shard, std::string_view topic, int32_t number) {
  auto queues = queues_.find(topic);
  if (queues == queues_.end()) queues = queues_.try_emplace(std::string(topic)).first;
  const auto [queue, added] = queues->second.try_emplace({shard, number}, history_.queues.size());
  if (added) history_.queues.push_back(Describe(shard, topic, number));
  return queue->second;
}

}  // namespace hotfire::scenarios
