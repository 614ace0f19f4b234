#include "hotfire/scenarios/plan/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios {
namespace {

using Path = std::vector<std::string>;
using Wide = __uint128_t;

// The runner's last check of progress sends to a topic of this name.
constexpr std::string_view kProbeName = "hotfire-probe";
constexpr std::string_view kSystemTopics =
    "TBW102 SCHEDULE_TOPIC_XXXX BenchmarkTest SELF_TEST_TOPIC OFFSET_MOVED_EVENT "
    "TRANS_CHECK_MAX_TIME_TOPIC";
constexpr std::string_view kSystemTopicPrefixes = "rmq_sys_ RMQ_SYS_ %RETRY% %DLQ%";
constexpr std::string_view kSystemGroups =
    "DEFAULT_PRODUCER DEFAULT_CONSUMER CLIENT_INNER_PRODUCER";
constexpr std::string_view kSystemGroupPrefixes = "CID_RMQ_SYS_";

[[noreturn]] void Refuse(Path path, std::string cause) {
  throw Flaw{std::move(path), std::move(cause)};
}

void CheckCount(const Path& path, int count, int most) {
  if (count < 1 || count > most) {
    Refuse(path, fmt::format("{} must be from 1 to {}", path.back(), most));
  }
}

// The name is the last key of `path`.
void CheckName(const Path& path, std::string_view what, size_t longest, std::string_view reserved,
               std::string_view reserved_prefixes) {
  const std::string& name = path.back();
  const auto refuse = [&](std::string_view problem) {
    Refuse(path, fmt::format("the {} name {} {}", what, Quote(name), problem));
  };
  const auto allowed = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || std::string_view("%_-|").find(letter) < 4;
  };
  if (!std::ranges::all_of(name, allowed)) {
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

template <typename Settings>
void CheckSettings(Path path, std::string_view what, const Overrides& overrides) {
  Settings settings;
  for (const auto& [key, value] : overrides) {
    const sim::Status status = settings.Set(key, value);
    if (status.ok()) continue;
    path.push_back(key);
    if (absl::IsNotFound(status)) {
      Refuse(path, fmt::format("unknown or unsupported {} setting {}{}", what, Quote(key),
                               Hint(key, Settings::Keys())));
    }
    // The message ends with the value as it was typed, which may be long or unprintable.
    const std::string_view message = sim::MessageOf(status);
    Refuse(path,
           fmt::format("{}, not {}", message.substr(0, message.find(", not '")), Quote(value)));
  }
}

void CheckCluster(const Plan& plan) {
  const ClusterPlan& cluster = plan.cluster;
  CheckCount({"cluster", "nameservers"}, cluster.nameservers, limits::kNameservers);
  CheckCount({"cluster", "groups"}, cluster.groups, limits::kGroups);
  CheckCount({"cluster", "replicas"}, cluster.replicas, limits::kReplicas);
  if (cluster.disk < limits::kLeastDisk || cluster.disk > limits::kDisk) {
    Refuse({"cluster", "disk"},
           fmt::format("disk must be from {} to {}, not {}", FormatBytes(limits::kLeastDisk),
                       FormatBytes(limits::kDisk), FormatBytes(cluster.disk)));
  }
  CheckSettings<broker::BrokerSettings>({"cluster", "config"}, "broker", cluster.config);
  if (BrokerSettingsOf(plan, NodesOf(plan)[cluster.nameservers]).broker_role ==
      broker::BrokerRole::kSlave) {
    Refuse({"cluster", "config", "brokerRole"},
           "brokerRole is the masters' role, ASYNC_MASTER or SYNC_MASTER; 'replicas' adds slaves");
  }
}

void CheckTopics(const Plan& plan) {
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
    CheckCount({"topics", topic.name, "queues"}, topic.queues, limits::kTopicQueues);
    queues += static_cast<uint64_t>(topic.queues) * plan.cluster.groups;
    if (queues > limits::kQueues) {
      Refuse(path, fmt::format("more than the limit of {} queues in all", limits::kQueues));
    }
  }
}

// Checks the client groups one at a time, and the totals as they grow.
class WorkloadChecker {
 public:
  explicit WorkloadChecker(const Plan& plan)
      : plan_(plan), broker_(BrokerSettingsOf(plan, NodesOf(plan)[plan.cluster.nameservers])) {
    AddNodes({"cluster"}, "namesrv", plan.cluster.nameservers, "a nameserver");
    for (int group = 0; group < plan.cluster.groups; ++group) {
      AddNodes({"cluster"}, BrokerGroupsOf(plan.cluster)[group].name, plan.cluster.replicas,
               "a broker");
    }
  }

  void Check(const ProducerPlan& producer) {
    CheckGroup("producers", producer, "a producer");
    CheckSize(producer);
    const Path path = {"producers", producer.name, "rate"};
    const auto [messages, period] = producer.rate;
    if (messages == 0 || period <= Duration(0) || period > limits::kDuration ||
        Wide{messages} * 1'000'000 > Wide{limits::kRate} * period.count()) {
      Refuse(path, fmt::format("rate must be above 0 and at most {}/s, over at most 30 days",
                               limits::kRate));
    }
    const Wide sent = Wide{messages} * plan_.duration.count() / period.count() * producer.count;
    messages_ += sent;
    messages_by_topic_[producer.topic] += sent;
    log_bytes_ += sent * RecordBytes(producer) * plan_.cluster.replicas;
    if (messages_ > limits::kMessages) {
      Refuse(path, fmt::format("more than the limit of {} messages in a run; lower rate, count or "
                               "duration",
                               limits::kMessages));
    }
    if (log_bytes_ > limits::kLogBytes) {
      Refuse({"producers", producer.name, "size"},
             fmt::format("more than the limit of {} of log in a run, over all replicas; lower "
                         "size, rate, count or duration",
                         FormatBytes(limits::kLogBytes)));
    }
  }

  // Comes after every producer.
  void Check(const ConsumerPlan& consumer) {
    CheckGroup("consumers", consumer, "a consumer");
    if (consumer.takes < Duration(0) || consumer.takes > limits::kDelay) {
      Refuse({"consumers", consumer.name, "takes"}, "takes must be from 0s to 1h");
    }
    deliveries_ += messages_by_topic_[consumer.topic];
    if (deliveries_ > limits::kDeliveries) {
      Refuse({"consumers", consumer.name},
             fmt::format("more than the limit of {} deliveries in a run", limits::kDeliveries));
    }
  }

 private:
  static uint64_t RecordBytes(const ProducerPlan& producer) {
    return producer.size + producer.topic.size() + limits::kRecordOverhead;
  }

  // A node is PREFIX-NUMBER, so two share a name only if they share a prefix.
  void AddNodes(const Path& path, const std::string& prefix, int count, std::string_view what) {
    if (const auto [owner, added] = owners_.emplace(prefix, what); !added) {
      Refuse(path, fmt::format("{} would name both {} and {}; rename this group",
                               Quote(prefix + "-0"), owner->second, what));
    }
    nodes_ += count;
    if (nodes_ > limits::kNodes) {
      Refuse(path, fmt::format("more than the limit of {} nodes", limits::kNodes));
    }
  }

  void CheckGroup(const std::string& section, const ClientGroupPlan& group, std::string_view what) {
    CheckName({section, group.name}, "group", limits::kGroupName, kSystemGroups,
              kSystemGroupPrefixes);
    if (std::ranges::count(plan_.topics, group.topic, &TopicPlan::name) == 0) {
      Refuse({section, group.name, "topic"},
             "unknown topic " + Quote(group.topic) + Hint(group.topic, NamesOf(plan_.topics)));
    }
    CheckCount({section, group.name, "count"}, group.count, limits::kNodes);
    AddNodes({section, group.name}, group.name, group.count, what);
    CheckSettings<broker::ClientSettings>({section, group.name, "client"}, "client", group.client);
  }

  void CheckSize(const ProducerPlan& producer) const {
    const Path path = {"producers", producer.name, "size"};
    if (producer.size == 0) {
      Refuse(path, "size must be at least 1B: RocketMQ refuses an empty body");
    }
    const auto fit = [&](uint64_t bytes, std::string_view setting, uint64_t most) {
      if (bytes <= most) return;
      Refuse(path,
             fmt::format("the {} messages of {} do not fit {} ({})", FormatBytes(producer.size),
                         Quote(producer.name), setting, FormatBytes(most)));
    };
    fit(producer.size, "the client's maxMessageSize",
        ClientSettingsOf(plan_, producer).max_message_size);
    fit(producer.size, "the broker's maxMessageSize", broker_.max_message_size);
    fit(RecordBytes(producer), "with their headers in a segment of mappedFileSizeCommitLog",
        broker_.mapped_file_size_commit_log);
  }

  const Plan& plan_;
  broker::BrokerSettings broker_;
  std::map<std::string, std::string_view> owners_;
  std::map<std::string_view, Wide> messages_by_topic_;
  int nodes_ = 0;
  Wide messages_ = 0;
  Wide deliveries_ = 0;
  Wide log_bytes_ = 0;
};

}  // namespace

std::optional<Flaw> FindFlaw(const Plan& plan) try {
  if (plan.duration <= Duration(0) || plan.duration > limits::kDuration) {
    Refuse({"duration"}, "duration must be above 0s and at most 30 days");
  }
  CheckCluster(plan);
  CheckTopics(plan);
  WorkloadChecker workload(plan);
  for (const ProducerPlan& producer : plan.producers) workload.Check(producer);
  for (const ConsumerPlan& consumer : plan.consumers) workload.Check(consumer);
  internal::CheckSteps(plan);
  return std::nullopt;
} catch (const Flaw& flaw) {
  return flaw;
}

}  // namespace hotfire::scenarios
