#include "hotfire/scenarios/serve/admin.h"

#include <algorithm>

#include "hotfire/broker/client/admin.h"
#include "hotfire/broker/server/system_names.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/serve/setup.h"

namespace hotfire::serve {
namespace {

namespace request = broker::request;
using scenarios::NodeId;
using namespace std::chrono_literals;

// A broker that nothing holds up answers in no time at all.
constexpr Duration kTimeout = 100ms;

// A step is done if any broker has done it, since slaves refuse and a fault may hide others.
class AnyBroker {
 public:
  void Add(const sim::Status& status) {
    if (!status_.ok()) status_ = status;
  }
  sim::Status status() const { return status_; }

 private:
  sim::Status status_ = absl::UnavailableError("no broker is running");
};

}  // namespace

// Of one broker group. Each figure is that of the member which has got furthest.
struct Admin::Holdings {
  broker::ByName<std::vector<int64_t>> ends;
  broker::OffsetTable offsets;
};

Admin::Admin(sim::Host& host, const scenarios::Plan& plan, scenarios::Cluster& cluster)
    : plan_(plan),
      cluster_(cluster),
      client_(host, {.version = broker::VersionTraits::Of(plan.cluster.rocketmq)},
              NameserversOf(plan)) {}

std::vector<NodeId> Admin::Brokers() const {
  std::vector<NodeId> brokers;
  for (NodeId id = 0; id < cluster_.planned().size(); ++id) {
    const sim::Node& node = cluster_.node(id);
    const bool is_broker = cluster_.planned()[id].kind == scenarios::NodeKind::kBroker;
    if (is_broker && node.running() && !node.paused()) brokers.push_back(id);
  }
  return brokers;
}

broker::Caller::Request Admin::To(NodeId broker, int32_t code) const {
  return {AddressOf(cluster_, broker), code, kTimeout};
}

sim::Task<std::optional<broker::TopicTable>> Admin::TopicsOf(NodeId broker) {
  auto reply = co_await client_.caller().Call(To(broker, request::kAllTopics));
  co_return Succeeded(reply) ? DecodeTopics(reply->ReadBody()) : std::nullopt;
}

sim::Task<bool> Admin::LookAt(NodeId broker, Holdings& holdings) {
  const std::optional<broker::TopicTable> table = co_await TopicsOf(broker);
  if (!table) co_return false;
  for (const auto& [name, config] : table->topics) {
    if (broker::IsSystemTopic(name) && name != broker::topic::kAbandoned) continue;
    std::vector<int64_t>& ends = holdings.ends[name];
    ends.resize(std::max<int64_t>(std::ssize(ends), config.read_queues));
    for (int32_t queue = 0; queue < config.read_queues; ++queue) {
      const broker::QueueHeader header{name, queue};
      const auto reply = co_await client_.caller().Call(To(broker, request::kMaxOffset), header);
      if (!reply.ok()) co_return false;
      const auto end = reply->Parse<broker::OffsetReply>();
      if (end) ends[queue] = std::max(ends[queue], end->offset);
    }
  }
  auto reply = co_await client_.caller().Call(To(broker, request::kAllOffsets));
  const auto offsets = Succeeded(reply) ? DecodeOffsets(reply->ReadBody()) : std::nullopt;
  if (!offsets) co_return false;
  for (const auto& [key, queues] : *offsets) {
    for (const auto& [queue, offset] : queues) {
      int64_t& furthest = holdings.offsets[key][queue];
      furthest = std::max(furthest, offset);
    }
  }
  co_return true;
}

sim::Task<Survey> Admin::Look() {
  Survey survey;
  std::map<int, Holdings> shards;
  for (const NodeId broker : Brokers()) {
    const bool answered = co_await LookAt(broker, shards[cluster_.planned()[broker].group]);
    if (!answered) survey.silent.push_back(broker);
  }
  for (const auto& [shard, holdings] : shards) {
    for (const auto& [topic, ends] : holdings.ends) {
      survey.topics[topic].queues += std::ssize(ends);
      for (const int64_t end : ends) survey.topics[topic].messages += end;
    }
    for (const auto& [key, offsets] : holdings.offsets) {
      const size_t at = key.find('@');
      const auto ends = holdings.ends.find(std::string_view(key).substr(0, at));
      if (at == std::string::npos || ends == holdings.ends.end()) continue;
      int64_t& lag = survey.lags[{key.substr(at + 1), ends->first}];
      for (int32_t queue = 0; queue < std::ssize(ends->second); ++queue) {
        const int64_t committed = offsets.contains(queue) ? offsets.at(queue) : 0;
        lag += std::max<int64_t>(ends->second[queue] - committed, 0);
      }
    }
  }
  co_return survey;
}

sim::Task<sim::Status> Admin::SetQueues(NodeId broker, std::string_view topic, int32_t queues) {
  const broker::CreateTopicHeader header{
      .topic = topic, .read_queues = queues, .write_queues = queues};
  co_return StatusOf(co_await client_.caller().Call(To(broker, request::kCreateTopic), header));
}

sim::Task<sim::Status> Admin::Resize(std::string topic, int32_t queues) {
  if (!broker::IsTopicName(topic) || broker::IsSystemTopic(topic)) {
    co_return absl::InvalidArgumentError(scenarios::Quote(topic) + " cannot be a user's topic");
  }
  AnyBroker done;
  for (const NodeId broker : Brokers()) done.Add(co_await SetQueues(broker, topic, queues));
  co_return done.status();
}

sim::Task<sim::Status> Admin::Reset(std::string group, sim::WallTime to) {
  const Survey survey = co_await Look();
  std::vector<std::string_view> groups;
  broker::Admin admin(client_);
  AnyBroker done;
  for (const auto& [key, lag] : survey.lags) {
    if (groups.empty() || groups.back() != key.first) groups.emplace_back(key.first);
    if (key.first != group || key.second.starts_with(broker::topic::kRetryPrefix)) continue;
    for (const NodeId broker : Brokers()) {
      done.Add(co_await admin.ResetOffsets(AddressOf(cluster_, broker), group, key.second, to));
    }
  }
  if (std::ranges::count(groups, group) > 0) co_return done.status();
  co_return absl::InvalidArgumentError(fmt::format("no broker holds an offset of the group {}{}",
                                                   scenarios::Quote(group),
                                                   scenarios::Hint(group, groups)));
}

sim::Task<sim::Status> Admin::Commit(Redelivery::Idle idle) {
  const broker::UpdateOffsetHeader header{
      idle.feed.group, {idle.feed.topic, idle.feed.queue}, idle.offset};
  AnyBroker done;
  for (const NodeId broker : Brokers()) {
    if (cluster_.planned()[broker].group != idle.shard) continue;
    done.Add(StatusOf(co_await client_.caller().Call(To(broker, request::kUpdateOffset), header)));
  }
  co_return done.status();
}

sim::Task<> Admin::AddRetryTopic(std::string_view topic) {
  for (const NodeId broker : Brokers()) {
    if (!BrokerSettingsOf(plan_, cluster_.planned()[broker]).auto_create_subscription_group)
      continue;
    const std::optional<broker::TopicTable> table = co_await TopicsOf(broker);
    if (!table || table->topics.contains(topic)) continue;
    (co_await SetQueues(broker, topic, 1)).IgnoreError();  // The heartbeat tries again.
  }
  co_await client_.host().Sleep(1us);  // For the nameservers to hear of it.
}

}  // namespace hotfire::serve
