// A Plan as YAML. A feature that the Plan does not use is left out.
#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include <set>

#include "hotfire/scenarios/plan/brief_repro.h"
#include "hotfire/scenarios/plan/choices.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"
#include "hotfire/sim/runtime/assert.h"

namespace hotfire::scenarios {
namespace {

using YAML::BeginMap;
using YAML::BeginSeq;
using YAML::EndMap;
using YAML::EndSeq;
using YAML::Flow;

struct Emitter : YAML::Emitter {
  // `plain` is what format 1 takes the key for when it is left out.
  template <typename Value>
  void Key(const char* key, const Value& value, const std::type_identity_t<Value>& plain) {
    if (!brief || value != plain) *this << key << value;
  }

  bool brief = false;
};

// Flow style for an empty section keeps its brackets on the line of its key.
void BeginSection(Emitter& out, const char* key, bool empty, YAML::EMITTER_MANIP begin) {
  out << key << (empty ? Flow : YAML::Block) << begin;
}

void WriteOverrides(Emitter& out, const char* section, const Overrides& overrides) {
  if (overrides.empty()) return;
  std::set<std::string_view> keys;
  for (const auto& [key, value] : overrides) keys.insert(key);
  if (keys.size() == overrides.size()) {
    out << section << BeginMap;
    for (const auto& [key, value] : overrides) out << key << value;
    out << EndMap;
    return;
  }
  // A map cannot repeat a key.
  out << section << BeginSeq;
  for (const auto& [key, value] : overrides) out << BeginMap << key << value << EndMap;
  out << EndSeq;
}

void WriteCluster(Emitter& out, const ClusterPlan& cluster) {
  if (out.brief && cluster == ClusterPlan{}) return;
  out << "cluster" << BeginMap;
  out.Key("nameservers", cluster.nameservers, 1);
  if (cluster.controllers > 0) out << "controllers" << cluster.controllers;
  if (cluster.brokers.empty()) {
    out.Key("groups", cluster.groups, 1);
    out.Key("replicas", cluster.replicas, 1);
  }
  out.Key("disk", FormatBytes(cluster.disk), "64GiB");
  out.Key<std::string>("rocketmq", cluster.rocketmq == broker::Version::k5 ? "5" : "4.9", "5");
  WriteOverrides(out, "config", cluster.config);
  if (!cluster.brokers.empty()) {
    out << "brokers" << BeginSeq;
    for (const auto& [group, config] : cluster.brokers) {
      out << BeginMap << "group" << group;
      WriteOverrides(out, "config", config);
      out << EndMap;
    }
    out << EndSeq;
  }
  out << EndMap;
}

template <typename Enum>
std::string WordFor(Enum choice, std::span<const std::string_view> names) {
  return std::string(names[static_cast<size_t>(choice)]);
}

void WriteTopic(Emitter& out, const TopicPlan& topic) {
  out << topic.name << Flow << BeginMap;
  if (topic.auto_created) {
    out << "auto-create" << true;
  } else {
    out << "queues" << topic.queues;
  }
  if (topic.type != broker::MessageType::kUnspecified) {
    out << "type" << WordFor(topic.type, kMessageTypes);
  }
  out << EndMap;
}

void WriteTransaction(Emitter& out, const TransactionPlan& transaction) {
  const uint32_t commit = transaction.commit.per_million;
  const uint32_t rollback = transaction.rollback.per_million;
  out << "transaction" << BeginMap;
  out << "commit" << FormatPercent(commit) << "rollback" << FormatPercent(rollback);
  out << "unknown" << FormatPercent(Chance::kCertain - commit - rollback);
  out.Key("takes", sim::ToString(transaction.takes), "0s");
  if (transaction.immunity > Duration(0)) out << "immunity" << sim::ToString(transaction.immunity);
  out.Key("checker", WordFor(transaction.checker, kCheckerKinds), "truthful");
  if (transaction.checker == CheckerKind::kSlow) {
    out << "checker-takes" << sim::ToString(transaction.checker_takes);
  }
  out << EndMap;
}

void WriteOwnKeys(Emitter& out, const ProducerPlan& producer) {
  out << "rate" << FormatRate(producer.rate);
  out.Key("size", FormatBytes(producer.size), "256B");
  if (producer.messages) out << "messages" << *producer.messages;
  if (producer.send != SendMode::kSync) out << "send" << WordFor(producer.send, kSendModes);
  if (producer.batch > 1) out << "batch" << producer.batch;
  if (!producer.tags.empty()) {
    out << "tags" << BeginSeq;
    for (const std::string& tag : producer.tags) out << YAML::DoubleQuoted << tag;
    out << EndSeq;
  }
  if (producer.keys > 0) out << "keys" << producer.keys;
  if (producer.delay > Duration(0)) out << "delay" << sim::ToString(producer.delay);
  if (producer.delay_level > 0) out << "delay-level" << producer.delay_level;
  if (producer.transaction) WriteTransaction(out, *producer.transaction);
}

void WriteFilter(Emitter& out, const FilterPlan& filter) {
  out << (filter.type == broker::FilterType::kSql92 ? "sql" : "filter");
  out << YAML::DoubleQuoted << filter.expression;
}

void WriteOwnKeys(Emitter& out, const ConsumerPlan& consumer) {
  out.Key<std::string>("from", consumer.from_first ? "first" : "last", "first");
  out.Key("takes", sim::ToString(consumer.takes), "0s");
  if (consumer.pulls || consumer.pops) out << "kind" << (consumer.pops ? "simple" : "pull");
  if (consumer.broadcasting) out << "model" << "broadcasting";
  if (consumer.orderly) out << "orderly" << true;
  if (consumer.filter != FilterPlan{}) WriteFilter(out, consumer.filter);
  if (consumer.fails != Chance{}) out << "fails" << FormatPercent(consumer.fails.per_million);
  if (consumer.max_retries) out << "max-retries" << *consumer.max_retries;
}

void WriteMembers(Emitter& out, const std::map<int, MemberPlan>& members) {
  if (members.empty()) return;
  out << "members" << BeginMap;
  for (const auto& [number, member] : members) {
    out << number << BeginMap;
    if (!member.client_id.empty()) out << "client-id" << YAML::DoubleQuoted << member.client_id;
    if (member.filter) WriteFilter(out, *member.filter);
    if (member.takes) out << "takes" << sim::ToString(*member.takes);
    if (member.fails) out << "fails" << FormatPercent(member.fails->per_million);
    out << EndMap;
  }
  out << EndMap;
}

template <typename Group>
void WriteGroups(Emitter& out, const char* section, const std::vector<Group>& groups) {
  BeginSection(out, section, groups.empty(), BeginMap);
  for (const Group& group : groups) {
    out << group.name << Flow << BeginMap << "topic" << group.topic;
    out.Key("count", group.count, 1);
    WriteOwnKeys(out, group);
    WriteOverrides(out, "client", group.client);
    WriteMembers(out, group.members);
    if (!group.shares_client.empty()) out << "shares-client" << group.shares_client;
    out << EndMap;
  }
  out << EndMap;
}

void WriteOperand(Emitter& out, const Step& step) {
  switch (InfoOf(step.kind).operand) {
    case Operand::kNode:
    case Operand::kBroker:
      out << step.node;
      break;
    case Operand::kSides:
      out << BeginSeq;
      for (const std::vector<Target>& side : step.sides) {
        out << BeginSeq;
        for (const Target& target : side) out << target;
        out << EndSeq;
      }
      out << EndSeq;
      break;
    case Operand::kLink:
      out << BeginSeq << step.sides[0][0] << step.sides[1][0] << EndSeq;
      break;
    case Operand::kRequest:
      out << step.request;
      break;
    case Operand::kTopic:
    case Operand::kGroup:
    case Operand::kErrand:
      out << step.subject;
      break;
    case Operand::kAll:
      out << "all";
      break;
  }
}

void WriteStep(Emitter& out, const Step& step) {
  out << Flow << BeginMap << "at" << sim::ToString(step.at);
  if (!step.when.empty()) {
    out << "when" << step.when;
    out.Key("nth", step.nth, 1);
    if (!step.on.empty()) out << "on" << step.on;
  }
  out << std::string(NameOf(step.kind));
  WriteOperand(out, step);
  if (Takes(step.kind, "one-way") && step.one_way) out << "one-way" << true;
  if (Takes(step.kind, "by")) out << "by" << sim::ToString(step.by);
  if (Takes(step.kind, "drift") && step.drift_per_million != 0) {
    out << "drift" << FormatPercent(step.drift_per_million);
  }
  if (Takes(step.kind, "bandwidth") && step.bytes_per_second != 0) {
    out << "bandwidth" << FormatBytes(step.bytes_per_second) + "/s";
  }
  if (Takes(step.kind, "rate")) out << "rate" << FormatPercent(step.share.per_million);
  if (step.kind == StepKind::kFillDisk) out << "to" << FormatPercent(step.share.per_million);
  if (step.kind == StepKind::kResizeTopic) out << "to" << step.count;
  if (step.kind == StepKind::kResetOffset) out << "to" << sim::ToString(step.by);
  if (Takes(step.kind, "count")) out.Key("count", step.count, 1);
  if (step.lasts) out << "for" << sim::ToString(*step.lasts);
  out << EndMap;
}

std::string Write(const Scenario& scenario, const Plan& plan, std::optional<uint64_t> digest,
                  bool brief) {
  Emitter out;
  out.brief = brief;
  out << BeginMap << "format" << kScenarioFormat;
  if (!Trim(scenario.name).empty()) out << "scenario" << YAML::DoubleQuoted << scenario.name;
  if (!scenario.about.empty()) out << "about" << YAML::DoubleQuoted << scenario.about;
  out << "seed" << plan.seed;
  if (digest) out << "digest" << YAML::DoubleQuoted << fmt::format("{:016x}", *digest);
  WriteCluster(out, plan.cluster);
  out << "topics" << BeginMap;
  for (const TopicPlan& topic : plan.topics) WriteTopic(out, topic);
  out << EndMap;
  WriteGroups(out, "producers", plan.producers);
  WriteGroups(out, "consumers", plan.consumers);
  out << "duration" << sim::ToString(plan.duration);
  if (plan.final_heal != FinalHeal::kAll)
    out << "final-heal" << WordFor(plan.final_heal, kFinalHeals);
  if (!brief || !plan.steps.empty()) {
    BeginSection(out, "steps", plan.steps.empty(), BeginSeq);
    for (const Step& step : plan.steps) WriteStep(out, step);
    out << EndSeq;
  }
  if (!brief || !plan.require.empty()) {
    out << "require" << Flow << BeginSeq;
    for (const model::Invariant invariant : plan.require) out << std::string(NameOf(invariant));
    out << EndSeq;
  }
  out << EndMap;
  HOTFIRE_ASSERT(out.good());
  return std::string(out.c_str()) + "\n";
}

}  // namespace

std::string WriteRepro(const Scenario& scenario, const Plan& plan, std::optional<uint64_t> digest) {
  return Write(scenario, plan, digest, false);
}

std::string WriteBriefRepro(const Scenario& scenario, const Plan& plan, uint64_t digest) {
  return Write(scenario, plan, digest, true);
}

}  // namespace hotfire::scenarios
