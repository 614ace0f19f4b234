#include "hotfire/scenarios/cluster/operator.h"

#include <map>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/scenarios/cluster/errand.h"
#include "hotfire/scenarios/cluster/workloads.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using By = model::Lookup::By;

constexpr Duration kRetryPause = 1s;
constexpr int kSampledRecords = 4;

sim::Address BrokerOn(NodeId node) { return {sim::World::IpOfNode(node), broker::kBrokerPort}; }

}  // namespace

void Operator::Assign(Line line, Job job) {
  ++unfinished_;
  waiting_.emplace_back(line, std::move(job));
  if (assigned_ != nullptr) assigned_->Notify();
  if (!std::exchange(hired_, true))
    world_.AddNode("admin", [this](sim::Host& host) { return Run(host); });
}

sim::Task<> Operator::Run(sim::Host& host) {
  broker::Client client(host, {.version = broker::VersionTraits::Of(plan_.cluster.rocketmq)},
                        NameserversOf(plan_));
  broker::Admin admin(client);
  sim::Signal assigned(host);
  host_ = &host;
  assigned_ = &assigned;
  std::map<Line, sim::Mutex> turns;
  sim::TaskGroup jobs(host);
  while (true) {
    while (waiting_.empty()) co_await assigned.Wait();
    auto [line, job] = std::move(waiting_.front());
    waiting_.pop_front();
    jobs.Spawn(Work(host, admin, turns.try_emplace(line, host).first->second, std::move(job)));
    // The job takes its place in line before the next can.
    co_await host.Sleep(1us);
  }
}

sim::Task<> Operator::Work(sim::Host& host, broker::Admin& admin, sim::Mutex& turn, Job job) {
  const sim::Permit lock = co_await turn.Lock();
  while (true) {
    const sim::Status status = co_await job(admin);
    if (status.ok()) break;
    host.Log("admin-failed", "why", sim::MessageOf(status));
    co_await host.Sleep(kRetryPause);
  }
  --unfinished_;
}

void Operator::Resize(const Step& step) {
  const uint32_t topic = recorder_.catalog().FindTopic(step.subject);
  const auto queues = static_cast<int32_t>(step.count);
  history_.resizes.push_back({recorder_.now(), topic, queues});
  const broker::TopicConfig config{
      .read_queues = queues, .write_queues = queues, .type = plan_.topics[topic].type};
  for (const model::Shard& shard : history_.shards) {
    recorder_.NoteMishap(shard.master().node);
    Assign({shard.replicas.front().node, step.subject},
           [config, &shard, &step](broker::Admin& admin) {
             return admin.CreateTopic(BrokerOn(shard.master().node), step.subject, config);
           });
  }
}

void Operator::Reset(const Step& step) {
  const auto group = std::ranges::find(history_.groups, step.subject, &model::Group::name);
  history_.resets.push_back(
      {recorder_.now(), static_cast<uint32_t>(group - history_.groups.begin()), step.by});
  const std::string& topic = history_.topics[group->topic];
  for (const model::Shard& shard : history_.shards) {
    recorder_.NoteMishap(shard.master().node);
    Assign({shard.replicas.front().node, step.subject},
           [&shard, &step, &topic](broker::Admin& admin) {
             return admin.ResetOffsets(BrokerOn(shard.master().node), step.subject, topic,
                                       sim::ClockOptions().start + step.by);
           });
  }
}

void Operator::SendOnErrand(const Step& step) {
  Assign({model::kNone}, [this, &step](broker::Admin&) { return Attend(step); });
}

sim::Task<sim::Status> Operator::Attend(const Step& errand) {
  co_await RunErrand(*host_, plan_, recorder_, errand);
  co_return absl::OkStatus();
}

void Operator::Audit() {
  // A later master may have other routes.
  const bool is_first = !audited_elections_;
  if (!history_.expects_progress || audited_elections_ == history_.elections.size() ||
      (!is_first && busy()))
    return;
  audited_elections_ = history_.elections.size();
  history_.sightings.clear();
  for (NodeId nameserver = 0; std::cmp_less(nameserver, plan_.cluster.nameservers); ++nameserver) {
    for (uint32_t topic = 0; topic < plan_.topics.size(); ++topic) {
      const size_t sighting = history_.sightings.size();
      history_.sightings.push_back({nameserver, topic, {}, plan_.topics[topic].auto_created});
      // A route that never comes right must not hold up the others.
      Assign({static_cast<uint32_t>(history_.nodes.size() + sighting)},
             [this, sighting](broker::Admin& admin) { return CheckRoute(admin, sighting); });
    }
  }
  if (is_first) SampleRecords();
}

sim::Task<sim::Status> Operator::CheckRoute(broker::Admin& admin, size_t sighting) {
  model::Sighting& seen = history_.sightings[sighting];
  const auto route =
      co_await admin.RouteFrom(NameserversOf(plan_)[seen.nameserver], history_.topics[seen.topic]);
  if (seen.on_demand && absl::IsNotFound(route.status())) co_return absl::OkStatus();
  HOTFIRE_CO_TRY(route.status());
  seen.shards.clear();
  seen.queues.assign(history_.shards.size(), 0);
  for (uint32_t index = 0; index < history_.shards.size(); ++index) {
    const model::Shard& shard = history_.shards[index];
    const auto group = route->brokers.find(shard.name);
    if (group == route->brokers.end() || !route->queues.contains(shard.name)) continue;
    seen.queues[index] = route->queues.find(shard.name)->second.read_queues;
    const auto master = group->second.members.find(broker::kMasterId);
    if (master != group->second.members.end() && master->second == BrokerOn(shard.master().node)) {
      seen.shards.push_back(index);
    }
  }
  if (seen.on_demand || seen.shards.size() == history_.shards.size()) co_return absl::OkStatus();
  co_return absl::NotFoundError("a route lacks a master");
}

void Operator::SampleRecords() {
  sim::Random random = world_.Fork("lookups");
  for (int sample = 0; sample < kSampledRecords && !history_.appends.empty(); ++sample) {
    const size_t index = random.Below(history_.appends.size());
    const model::Append& append = history_.appends[index];
    if (append.message == model::kNone ||
        history_.queues[append.queue].role != model::Queue::Role::kPlain)
      continue;
    const NodeId master = history_.MasterOf(append.queue).node;
    for (const By by : {By::kId, By::kKey, By::kTime}) {
      if (by == By::kKey && !BrokerSettingsOf(plan_, recorder_.node(master)).message_index_enable)
        continue;
      Assign({master}, [this, by, index, tries = 0](broker::Admin& admin) mutable {
        return LookUp(admin, {by, index}, ++tries > 1);
      });
    }
  }
}

// A connection may have died unseen, so only a second failure counts, as an empty answer.
sim::Task<sim::Status> Operator::LookUp(broker::Admin& admin, model::Lookup lookup, bool is_final) {
  const model::Append append = history_.appends[lookup.append];
  const model::Queue queue = history_.queues[append.queue];
  lookup.master = history_.MasterOf(append.queue).node;
  const sim::Address master = BrokerOn(lookup.master);
  const std::string key = KeyOf(append.message);
  lookup.at = recorder_.now();
  sim::Status status;
  if (lookup.by == By::kId) {
    const auto message = co_await admin.ViewById(master, static_cast<int64_t>(append.log_offset));
    status = message.status();
    if (message.ok() && message->id() == key) lookup.found.push_back(message->record().log_offset);
  } else if (lookup.by == By::kKey) {
    const auto messages = co_await admin.FindByKey(master, queue.topic, key);
    status = messages.status();
    for (size_t index = 0; messages.ok() && index < messages->size(); ++index) {
      lookup.found.push_back((*messages)[index].record().log_offset);
    }
  } else {
    const broker::QueueName name{queue.topic, history_.shards[queue.shard].name, queue.number};
    const sim::WallTime time(std::chrono::milliseconds(append.store_time));
    const auto offset = co_await admin.SearchByTime(master, name, time);
    status = offset.status();
    lookup.found.push_back(offset.value_or(-1));
  }
  if (!status.ok() && !absl::IsNotFound(status) && !is_final) co_return status;
  history_.lookups.push_back(std::move(lookup));
  co_return absl::OkStatus();
}

}  // namespace hotfire::scenarios
