// The client groups together: their nodes, the sizes of their messages and the run's totals.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/refusal.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios::internal {
namespace {

using Wide = __uint128_t;

// At most, at any point on the message's way to its topic.
uint64_t RecordBytes(const ProducerPlan& producer) {
  uint64_t bytes = producer.size + producer.topic.size() + limits::kRecordOverhead;
  if (!producer.tags.empty())
    bytes += std::ranges::max(producer.tags, {}, &std::string::size).size();
  if (producer.keys > 0) bytes += producer.name.size() + limits::kKeyOverhead;
  if (producer.transaction || producer.delay > Duration(0) || producer.delay_level > 0) {
    bytes += producer.name.size() + producer.topic.size() + limits::kDetourOverhead;
  }
  return bytes;
}

// Checks the client groups one at a time, and the totals as they grow.
class WorkloadChecker {
 public:
  WorkloadChecker(const Plan& plan, const Masters& masters) : plan_(plan), masters_(masters) {
    AddNodes({"cluster"}, "namesrv", plan.cluster.nameservers, "a nameserver");
    if (const int controllers = ControllersOf(plan.cluster)) {
      AddNodes({"cluster"}, "controller", controllers, "a controller");
    }
    for (const auto& [name, replicas] : BrokerGroupsOf(plan.cluster)) {
      AddNodes({"cluster"}, name, replicas, "a broker");
      replicas_ = std::max(replicas_, replicas);
      disks_ += Wide{plan.cluster.disk} * replicas;
    }
    for (const broker::BrokerSettings& master : masters) {
      segment_ = std::min<uint64_t>(segment_, master.mapped_file_size_commit_log);
    }
    // Sizes depend on the settings of a shared client, whose group may come later.
    for (const ProducerPlan& group : plan.producers) CheckGroup("producers", group, "a producer");
    for (const ConsumerPlan& group : plan.consumers) CheckGroup("consumers", group, "a consumer");
  }

  void Check(const ProducerPlan& producer) {
    CheckSharing({"producers", producer.name}, producer);
    CheckKeys(producer, *std::ranges::find(plan_.topics, producer.topic, &TopicPlan::name),
              masters_);
    CheckSize(producer);
    const Path path = {"producers", producer.name, "rate"};
    const auto [messages, period] = producer.rate;
    if (messages == 0 || period <= Duration(0) || period > limits::kDuration ||
        Wide{messages} * 1'000'000 > Wide{limits::kRate} * period.count()) {
      Refuse(path, fmt::format("rate must be above 0 and at most {}/s, over at most 30 days",
                               limits::kRate));
    }
    const Wide due = Wide{messages} * plan_.duration.count() / period.count();
    const Wide sent = std::min<Wide>(due, producer.messages.value_or(UINT64_MAX)) * producer.count;
    messages_ += sent;
    Traffic& traffic = traffic_[producer.topic];
    traffic.messages += sent;
    traffic.largest = std::max(traffic.largest, RecordBytes(producer));
    log_bytes_ += sent * RecordBytes(producer) * replicas_;
    if (messages_ > limits::kMessages) {
      Refuse(path, fmt::format("more than the limit of {} messages in a run; lower rate, count or "
                               "duration",
                               limits::kMessages));
    }
    if (std::min(log_bytes_, disks_) > limits::kLogBytes) {
      Refuse({"producers", producer.name, "size"},
             fmt::format("more than the limit of {} of log in a run, over all replicas; lower "
                         "size, rate, count, duration or disk",
                         FormatBytes(limits::kLogBytes)));
    }
  }

  // Comes after every producer.
  void Check(const ConsumerPlan& consumer) {
    const Path path = {"consumers", consumer.name};
    CheckSharing(path, consumer);
    CheckKeys(consumer, masters_);
    const Traffic& traffic = traffic_[consumer.topic];
    deliveries_ += traffic.messages * (consumer.broadcasting ? consumer.count : 1);
    if (deliveries_ > limits::kDeliveries) {
      Refuse(path,
             fmt::format("more than the limit of {} deliveries in a run", limits::kDeliveries));
    }
    const uint64_t retry = traffic.largest + 2 * consumer.name.size() + limits::kDetourOverhead;
    if (traffic.largest > 0 && HandsBack(plan_, consumer) && retry > segment_) {
      Refuse(path, fmt::format("the messages that {} retries do not fit with their headers in a "
                               "segment of mappedFileSizeCommitLog ({})",
                               Quote(consumer.name), FormatBytes(segment_)));
    }
  }

 private:
  struct Traffic {
    Wide messages = 0;
    uint64_t largest = 0;  // Record.
  };

  // A node is PREFIX-NUMBER, so two share a name only if they share a prefix.
  void AddNodes(const Path& path, const std::string& prefix, int count, std::string_view what) {
    if (prefix == "admin") Refuse(path, "the name 'admin' is reserved by Hotfire for its own node");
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
    const Path path = {section, group.name};
    CheckGroupName(path);
    if (std::ranges::count(plan_.topics, group.topic, &TopicPlan::name) == 0) {
      Refuse(Below(path, "topic"),
             "unknown topic " + Quote(group.topic) + Hint(group.topic, NamesOf(plan_.topics)));
    }
    CheckCount(Below(path, "count"), group.count, 1, limits::kNodes);
    AddNodes(path, group.name, group.count, what);
    CheckClientSettings(Below(path, "client"), group.client);
  }

  void CheckSharing(const Path& owner, const ClientGroupPlan& group) const {
    const std::string& name = group.shares_client;
    if (name.empty()) return;
    const Path path = Below(owner, "shares-client");
    const ClientGroupPlan* host = FindGroup(plan_, name);
    if (host == nullptr) {
      std::vector<std::string_view> known = NamesOf(plan_.producers);
      for (const ConsumerPlan& consumer : plan_.consumers) known.emplace_back(consumer.name);
      std::erase(known, group.name);
      Refuse(path, "unknown group " + Quote(name) + Hint(name, known));
    }
    if (!host->shares_client.empty()) {
      Refuse(path, Quote(name) + " has no clients of its own to share");
    }
    if (host->count < group.count) {
      Refuse(path, fmt::format("{} has count {}, too few for the {} members of {}", Quote(name),
                               host->count, group.count, Quote(group.name)));
    }
    if (!group.client.empty()) {
      Refuse(Below(owner, "client"),
             fmt::format("the client is that of {}, so its settings go there", Quote(name)));
    }
  }

  void CheckSize(const ProducerPlan& producer) const {
    const bool batches = producer.batch > 1;
    const Path path = {"producers", producer.name, batches ? "batch" : "size"};
    if (producer.size == 0) {
      Refuse({"producers", producer.name, "size"},
             "size must be at least 1B: RocketMQ refuses an empty body");
    }
    const auto fit = [&](Wide bytes, std::string_view setting, uint64_t most) {
      if (bytes <= most && producer.size <= most) return;
      Refuse(path, fmt::format("the {} messages of {}{} do not fit {} ({})",
                               FormatBytes(producer.size), Quote(producer.name),
                               batches ? fmt::format(", {} to a batch,", producer.batch) : "",
                               setting, FormatBytes(most)));
    };
    const Wide records = Wide{RecordBytes(producer)} * producer.batch;
    // The body of a batch holds its messages' properties too.
    const Wide body = batches ? records : producer.size;
    fit(body, "the client's maxMessageSize", ClientSettingsOf(plan_, producer).max_message_size);
    for (const broker::BrokerSettings& master : masters_) {
      fit(body, "the broker's maxMessageSize", master.max_message_size);
    }
    fit(records, "with their headers in a segment of mappedFileSizeCommitLog", segment_);
  }

  const Plan& plan_;
  const Masters& masters_;
  std::map<std::string, std::string_view> owners_;
  std::map<std::string_view, Traffic> traffic_;  // By topic.
  uint64_t segment_ = UINT64_MAX;                // The smallest.
  int replicas_ = 1;                             // Of the largest group.
  int nodes_ = 0;
  Wide disks_ = 0;
  Wide messages_ = 0;
  Wide deliveries_ = 0;
  Wide log_bytes_ = 0;
};

}  // namespace

void CheckWorkload(const Plan& plan, const Masters& masters) {
  WorkloadChecker checker(plan, masters);
  for (const ProducerPlan& producer : plan.producers) checker.Check(producer);
  for (const ConsumerPlan& consumer : plan.consumers) checker.Check(consumer);
}

}  // namespace hotfire::scenarios::internal
