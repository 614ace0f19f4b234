#include "hotfire/scenarios/cluster/workloads.h"

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/model/store_format.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

constexpr size_t kDistinctBodies = 4093;
constexpr Duration kProbeInterval = 1s;

// When each of one node's messages is due, in the world's time.
class Schedule {
 public:
  Schedule(Rate rate, sim::Random random)
      : rate_(rate), phase_(random.Below(rate.period.count())) {}

  Duration DueAt(uint64_t index) const {
    return Duration((__uint128_t{index} * rate_.period.count() + phase_) / rate_.messages);
  }
  uint64_t FirstDueFrom(Duration time) const {
    const auto index = static_cast<uint64_t>(static_cast<__uint128_t>(time.count()) *
                                             rate_.messages / rate_.period.count());
    return DueAt(index) < time ? index + 1 : index;
  }

 private:
  Rate rate_;
  uint64_t phase_;
};

sim::Task<> StartConsuming(broker::Client& client, broker::PushConsumer& consumer) {
  co_await client.Start();
  consumer.Start();
}

}  // namespace

Workloads::Workloads(const Plan& plan, Recorder& recorder, std::vector<sim::Address> nameservers)
    : plan_(plan),
      recorder_(recorder),
      history_(recorder.history()),
      nameservers_(std::move(nameservers)) {
  uint64_t largest = 0;
  for (const ProducerPlan& group : plan.producers) largest = std::max(largest, group.size);
  letters_.resize(largest + kDistinctBodies);
  sim::Random random = sim::Random(plan.seed).Fork("bodies");
  for (char& letter : letters_) letter = static_cast<char>('a' + random.Below(26));
}

sim::Task<> Workloads::RunProducer(sim::Host& host, NodeId node) {
  const ProducerPlan& group = plan_.producers[recorder_.node(node).group];
  Sender sender{.host = host,
                .node = node,
                .group = group,
                .client = {host, ClientSettingsOf(plan_, group), nameservers_},
                .producer = {sender.client, group.name},
                .sends = sim::TaskGroup(host)};
  sender.client.Watch(group.topic);
  sim::TaskGroup application(host);
  application.Spawn(Produce(sender));
  co_await host.stopping().Wait();
  application.Cancel();
  co_await sender.sends.Join();
  co_await sender.client.Stop();
}

sim::Task<> Workloads::Produce(Sender& sender) {
  sim::Host& host = sender.host;
  const Schedule schedule(sender.group.rate,
                          sim::Random(plan_.seed).Fork("rate").Fork(host.name()));
  // What fell due while the node was down is never sent.
  uint64_t next = recorder_.now() <= kFirstSend ? 0 : schedule.FirstDueFrom(recorder_.now());
  co_await sender.client.Start();
  for (;; ++next) {
    const Duration due = std::min(schedule.DueAt(next), plan_.duration);
    const Duration at = std::max(due, kFirstSend);
    while (recorder_.now() < at) co_await host.Sleep(at - recorder_.now());
    if (due == plan_.duration) break;
    sender.sends.Spawn(Send(sender));
  }
  co_await sender.sends.Join();
  for (size_t index = 0; index < history_.probes.size(); ++index) {
    if (history_.probes[index].producer == sender.node) sender.sends.Spawn(Probe(sender, index));
  }
}

sim::Task<> Workloads::Send(Sender& sender) {
  const auto message = static_cast<MessageId>(history_.sends.size());
  const UniqueKey key = KeyOf(message);
  const std::string_view body(&letters_[message % kDistinctBodies], sender.group.size);
  const int64_t retries = sender.client.settings().retry_times_when_send_failed;
  history_.sends.push_back({.producer = sender.node,
                            .topic = recorder_.FindTopic(sender.group.topic),
                            .body_hash = model::Hash(body),
                            .attempts_allowed = static_cast<uint16_t>(1 + retries)});
  const broker::Message sent{{key.data(), key.size()}, body};
  const auto result = co_await sender.producer.Send(sender.group.topic, sent);
  if (!result.ok()) {
    sender.host.Log("send-failed", "message", message, "why", sim::MessageOf(result.status()));
    co_return;
  }
  sender.host.Log("sent", "message", message, "code", result->code, "broker", result->broker,
                  "queue", result->queue_id, "offset", result->queue_offset);
  if (result->code != broker::response::kSuccess) co_return;
  model::Send& send = history_.sends[message];
  send.queue = recorder_.FindQueue(recorder_.FindShard(result->broker), sender.group.topic,
                                   result->queue_id);
  HOTFIRE_ASSERT(send.queue != model::kNone);
  send.offset = result->queue_offset;
  send.acked = recorder_.now();
}

void Workloads::ExpectProbes() {
  for (NodeId node = 0; node < history_.nodes.size(); ++node) {
    if (recorder_.node(node).kind != NodeKind::kProducer) continue;
    for (uint32_t shard = 0; shard < history_.shards.size(); ++shard) {
      history_.probes.push_back({node, recorder_.FindQueue(shard, kProbeTopic, 0)});
    }
  }
}

sim::Task<> Workloads::Probe(Sender& sender, size_t index) {
  model::Probe& probe = history_.probes[index];
  const broker::QueueName queue{std::string(kProbeTopic),
                                history_.shards[history_.queues[probe.queue].shard].name};
  const broker::Message message{.unique_key = "probe", .body = "?"};
  while (probing_ && !sender.host.stopping().is_set()) {
    const auto result = co_await sender.producer.SendTo(queue, message);
    if (result.ok() && result->code == broker::response::kSuccess)
      probe.acked = result->queue_offset;
    if (probe.acked) break;
    co_await sender.host.Sleep(kProbeInterval);
  }
}

sim::Task<> Workloads::RunConsumer(sim::Host& host, NodeId node) {
  const ConsumerPlan& group = plan_.consumers[recorder_.node(node).group];
  broker::Client client(host, ClientSettingsOf(plan_, group), nameservers_);
  broker::PushConsumer consumer(
      client, {group.name, group.topic, group.from_first},
      [this, &host, node](const broker::QueueName& queue, const broker::Record& message) {
        return Consume(host, node, queue, message);
      });
  sim::TaskGroup application(host);
  application.Spawn(StartConsuming(client, consumer));
  co_await host.stopping().Wait();
  application.Cancel();
  consumer.Stop();
  co_await client.Stop();
}

sim::Task<> Workloads::Consume(sim::Host& host, NodeId node, const broker::QueueName& queue,
                               const broker::Record& message) {
  const uint32_t tenure = recorder_.FindTenure(
      node, recorder_.FindQueue(recorder_.FindShard(queue.broker), queue.topic, queue.id));
  HOTFIRE_ASSERT(tenure != model::kNone);
  const MessageId id = recorder_.FindMessage(
      broker::property::Find(message.properties, broker::property::kUniqueKey));
  const auto delivery = static_cast<uint32_t>(history_.tenures[tenure].deliveries.size());
  history_.tenures[tenure].deliveries.push_back(
      {recorder_.now(), message.queue_offset, model::Hash(message.body), id});
  const Duration takes = plan_.consumers[recorder_.node(node).group].takes;
  if (takes > 0s) co_await host.Sleep(takes);
  history_.tenures[tenure].finishes.push_back({recorder_.now(), delivery});
  host.Log("consumed", "message", id, "broker", queue.broker, "queue", queue.id, "offset",
           message.queue_offset);
}

}  // namespace hotfire::scenarios
