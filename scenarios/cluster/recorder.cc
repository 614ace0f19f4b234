#include "hotfire/scenarios/cluster/recorder.h"

#include <charconv>

#include "hotfire/model/store_format.h"
#include "hotfire/scenarios/cluster/bounds.h"

namespace hotfire::scenarios {

using model::kNone;

UniqueKey KeyOf(MessageId message) {
  UniqueKey key;
  key.fill('0');
  for (size_t digit = key.size(); message != 0; message >>= 4) {
    key[--digit] = "0123456789ABCDEF"[message & 15];
  }
  return key;
}

Recorder::Recorder(const Plan& plan, const std::vector<PlannedNode>& nodes)
    : nodes_(nodes), downtimes_(nodes.size()), furthest_writes_(plan.cluster.groups) {
  history_.contract = ContractOf(plan);
  for (const PlannedNode& node : nodes) history_.nodes.push_back(node.name);
  for (int group = 0; group < plan.cluster.groups; ++group) {
    history_.shards.push_back({BrokerGroupName(group)});
    shards_[history_.shards.back().name] = group;
  }
  for (const TopicPlan& topic : plan.topics) AddTopic(topic.name, topic.queues);
  AddTopic(kProbeTopic, 1);
  for (const ConsumerPlan& group : plan.consumers) {
    history_.groups.push_back({group.name, FindTopic(group.topic), CommitBound(plan, group)});
  }
}

void Recorder::AddTopic(std::string_view name, int32_t queues) {
  topics_[std::string(name)] = {static_cast<uint32_t>(history_.topics.size()),
                                static_cast<QueueId>(history_.queues.size()), queues};
  history_.topics.emplace_back(name);
  for (uint32_t shard = 0; shard < history_.shards.size(); ++shard) {
    for (int32_t number = 0; number < queues; ++number) {
      history_.queues.push_back({shard, std::string(name), number});
    }
  }
}

void Recorder::Attach(sim::World& world) {
  world_ = &world;
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    if (nodes_[id].kind != NodeKind::kBroker) continue;
    sim::VirtualDisk& disk = world.nodes()[id]->disk();
    const auto shard = static_cast<uint32_t>(nodes_[id].group);
    history_.shards[shard].replicas.push_back(
        {id,
         [&disk](const std::string& path, uint64_t offset, size_t most) {
           return disk.Peek(path, offset, most);
         },
         [&disk](std::string_view folder) { return disk.Paths(folder); }});
    const bool is_master = nodes_[id].member == 0;
    disk.Observe([=, this](std::string_view path, uint64_t offset, std::string_view bytes) {
      if (path.starts_with(model::kLogFolder) || path.starts_with(model::kQueueFolder)) ++writes_;
      if (is_master) OnMasterWrite(shard, path, offset, bytes);
    });
  }
}

void Recorder::OnMasterWrite(uint32_t shard, std::string_view path, uint64_t offset,
                             std::string_view bytes) {
  const std::optional<uint64_t> file = model::LogOffsetOf(path);
  if (!file) return;
  const std::optional<model::RecordLabel> label = model::ReadLabel(bytes);
  if (!label && !model::IsEndOfSegment(bytes)) return;
  // Bytes that are written again as they stand, to be synced, are no new record.
  if (*file + offset < furthest_writes_[shard] &&
      history_.shards[shard].master().read(std::string(path), offset, bytes.size()) == bytes) {
    return;
  }
  furthest_writes_[shard] = std::max(furthest_writes_[shard], *file + offset + bytes.size());
  model::Append append{.at = now(),
                       .shard = shard,
                       .size = static_cast<uint32_t>(bytes.size()),
                       .log_offset = *file + offset,
                       .hash = model::Hash(bytes)};
  if (label) {
    append.queue = FindQueue(shard, label->topic, label->queue_number);
    append.message = FindMessage(label->unique_key);
    append.offset = label->queue_offset;
  }
  history_.appends.push_back(append);
}

uint32_t Recorder::FindTopic(std::string_view name) const {
  const auto found = topics_.find(name);
  return found == topics_.end() ? kNone : found->second.topic;
}

uint32_t Recorder::FindShard(std::string_view name) const {
  const auto found = shards_.find(name);
  return found == shards_.end() ? kNone : found->second;
}

QueueId Recorder::FindQueue(uint32_t shard, std::string_view topic, int32_t number) const {
  const auto found = topics_.find(topic);
  if (shard == kNone || found == topics_.end()) return kNone;
  const auto [id, first, per_shard] = found->second;
  return number < 0 || number >= per_shard ? kNone : first + shard * per_shard + number;
}

MessageId Recorder::FindMessage(std::string_view key) const {
  MessageId message = kNone;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), message, 16);
  const bool whole = key.size() == UniqueKey().size() && end == key.data() + key.size();
  return whole && message < history_.sends.size() ? message : kNone;
}

uint32_t Recorder::FindTenure(NodeId member, QueueId queue) const {
  const auto found = tenures_.find({member, queue});
  return found == tenures_.end() ? kNone : found->second;
}

void Recorder::BeginTenure(model::Tenure tenure) {
  tenures_[{tenure.member, tenure.queue}] = static_cast<uint32_t>(history_.tenures.size());
  history_.tenures.push_back(std::move(tenure));
}

size_t Recorder::BeginDisturbance(model::Disturbance::Kind kind, NodeId node) {
  history_.disturbances.push_back({.kind = kind, .node = node, .from = now()});
  return history_.disturbances.size() - 1;
}

void Recorder::EndDisturbance(size_t position, Duration lingers) {
  history_.disturbances[position].to = now() + lingers;
}

void Recorder::NoteDamage(model::Damage::Kind kind, NodeId node,
                          const std::vector<sim::DiskDamage>& damage) {
  model::Damage fact{.kind = kind, .node = node, .at = now(), .begin = UINT64_MAX};
  for (const auto& [path, range] : damage) {
    const std::optional<uint64_t> file = model::LogOffsetOf(path);
    if (!file) continue;
    fact.begin = std::min(fact.begin, *file + range.begin);
    fact.end = std::max(fact.end, *file + range.end);
  }
  if (fact.end > 0 || kind == model::Damage::Kind::kWipe) history_.damages.push_back(fact);
}

Recorder::Uptime::Uptime(Recorder& recorder, NodeId node) : recorder_(recorder), node_(node) {
  if (const std::optional<size_t> downtime = recorder.downtimes_[node]) {
    recorder.EndDisturbance(*downtime);
  } else if (recorder.now() > Duration(0)) {
    recorder.NoteMishap(node);  // It was struck before it first ran.
  }
}

}  // namespace hotfire::scenarios
