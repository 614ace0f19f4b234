#include "hotfire/scenarios/plan/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/refusal.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::scenarios {
namespace {

using internal::Path;
using internal::Refuse;

// The runner's last check of progress sends to a topic of this name.
constexpr std::string_view kProbeName = "hotfire-probe";
constexpr std::string_view kSystemTopics =
    "TBW102 SCHEDULE_TOPIC_XXXX BenchmarkTest SELF_TEST_TOPIC OFFSET_MOVED_EVENT "
    "TRANS_CHECK_MAX_TIME_TOPIC";
constexpr std::string_view kSystemTopicPrefixes = "rmq_sys_ RMQ_SYS_ %RETRY% %DLQ%";
constexpr std::string_view kSystemGroups =
    "DEFAULT_PRODUCER DEFAULT_CONSUMER CLIENT_INNER_PRODUCER";
constexpr std::string_view kSystemGroupPrefixes = "CID_RMQ_SYS_";

// The name is the last key of `path`.
void CheckName(const Path& path, std::string_view what, size_t longest, std::string_view reserved,
               std::string_view reserved_prefixes) {
  const std::string& name = path.back();
  const auto refuse = [&](std::string_view problem) {
    Refuse(path, fmt::format("the {} name {} {}", what, Quote(name), problem));
  };
  if (!std::ranges::all_of(name, FitsName)) {
    refuse("may hold only ASCII letters, digits and % _ - |, as in RocketMQ");
  }
  if (name.empty() || name.size() > longest) {
    refuse(fmt::format("must have 1 to {} characters, as in RocketMQ", longest));
  }
  if (name == kProbeName) refuse("is reserved by Hotfire");
  const auto leads = [&](std::string_view prefix) { return name.starts_with(prefix); };
  if (std::ranges::count(Words(reserved), name) > 0 ||
      std::ranges::any_of(Words(reserved_prefixes), leads)) {
    refuse("is reserved by RocketMQ");
  }
}

void CheckAutoCreation(const TopicPlan& topic, const internal::Masters& masters) {
  const Path path = {"topics", topic.name, "auto-create"};
  if (topic != TopicPlan{.name = topic.name, .auto_created = true}) {
    Refuse(path, "auto-create takes no 'queues' or 'type'; defaultTopicQueueNums sets its queues");
  }
  if (std::ranges::none_of(masters, &broker::BrokerSettings::auto_create_topic_enable)) {
    Refuse(path, "auto-create needs autoCreateTopicEnable on a master");
  }
}

void CheckTopics(const Plan& plan, const internal::Masters& masters) {
  if (plan.topics.empty()) Refuse({"topics"}, "a scenario needs a topic, as in 'topics: [orders]'");
  if (plan.topics.size() > limits::kTopics) {
    Refuse({"topics"}, fmt::format("more than the limit of {} topics", limits::kTopics));
  }
  std::set<std::string_view> seen;
  uint64_t queues = 0;
  for (const TopicPlan& topic : plan.topics) {
    const Path path = {"topics", topic.name};
    CheckName(path, "topic", limits::kTopicName, kSystemTopics, kSystemTopicPrefixes);
    if (!seen.insert(topic.name).second) Refuse(path, "two topics are named " + Quote(topic.name));
    if (topic.auto_created) CheckAutoCreation(topic, masters);
    internal::CheckCount({"topics", topic.name, "queues"}, topic.queues, 1, limits::kTopicQueues);
    queues += static_cast<uint64_t>(topic.queues) * masters.size();
    if (queues > limits::kQueues) {
      Refuse(path, fmt::format("more than the limit of {} queues in all", limits::kQueues));
    }
  }
}

}  // namespace

void internal::Refuse(Path path, std::string cause) {
  throw Flaw{std::move(path), std::move(cause)};
}

Path internal::Below(Path path, std::string_view key) {
  path.emplace_back(key);
  return path;
}

void internal::CheckCount(const Path& path, int count, int least, int most) {
  if (count < least || count > most) {
    Refuse(path, fmt::format("{} must be from {} to {}", path.back(), least, most));
  }
}

void internal::CheckShortTime(const Path& path, Duration time) {
  if (time < Duration(0) || time > limits::kDelay) {
    Refuse(path, path.back() + " must be from 0s to 1h");
  }
}

void internal::CheckGroupName(const Path& path) {
  CheckName(path, "group", limits::kGroupName, kSystemGroups, kSystemGroupPrefixes);
}

std::optional<Flaw> FindFlaw(const Plan& plan) try {
  if (plan.duration <= Duration(0) || plan.duration > limits::kDuration) {
    Refuse({"duration"}, "duration must be above 0s and at most 30 days");
  }
  const internal::Masters masters = internal::CheckCluster(plan);
  CheckTopics(plan, masters);
  internal::CheckWorkload(plan, masters);
  internal::CheckSteps(plan);
  return std::nullopt;
} catch (const Flaw& flaw) {
  return flaw;
}

}  // namespace hotfire::scenarios
