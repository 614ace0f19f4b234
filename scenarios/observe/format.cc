#include "hotfire/scenarios/observe/format.h"

#include "hotfire/model/observed/causes.h"
#include "hotfire/scenarios/cluster/bounds.h"
#include "hotfire/scenarios/plan/steps.h"

namespace hotfire::scenarios {
namespace {

using observed::Event;

constexpr auto kKeys = std::to_array<HistoryKey>({
    {"id", &Event::id},
    {"topic", &Event::topic},
    {"broker", &Event::broker},
    {"queue", &Event::queue},
    {"offset", &Event::offset},
    {"group", &Event::group},
    {"client", &Event::client},
    {"node", &Event::client},
    {"tag", &Event::label},
    {"filter", &Event::label},
    {"kind", &Event::label},
    {"key", &Event::key},
    {"body", &Event::body},
    {"result", &Event::result},
    {"outcome", &Event::result},
    {"at", &Event::at},
    {"answered", &Event::until},
    {"until", &Event::until},
    {"delay", &Event::delay},
    {"invisible", &Event::delay},
    {"by", &Event::delay},
    {"delay_level", &Event::delay_level},
    {"retries", &Event::retries},
    {"max_retries", &Event::max_retries},
    {"transaction", &Event::transaction},
    {"wait", &Event::wait},
    {"pop", &Event::pop},
    {"dead_letter", &Event::dead_letter},
    {"broadcasting", &Event::broadcasting},
    {"orderly", &Event::orderly},
    {"sql", &Event::sql},
    {"from_last", &Event::from_last},
    {"other_replica", &Event::other_replica},
    {"torn", &Event::torn},
});

using Keys = std::initializer_list<std::string_view>;

LineType Type(std::string_view name, Keys required, Keys optional,
              std::vector<observed::Result> results = {}) {
  LineType type{.name = name, .required = required.size(), .results = std::move(results)};
  for (const Keys& keys : {required, optional, Keys{"at"}}) {
    for (const std::string_view key : keys) {
      type.keys.push_back(*std::ranges::find(kKeys, key, &HistoryKey::name));
    }
  }
  return type;
}

}  // namespace

bool HistoryKey::IsSetIn(const Event& event) const {
  static constexpr Event kDefaults;
  return std::visit([&](auto member) { return event.*member != kDefaults.*member; }, field);
}

std::span<const LineType> LineTypes() {
  using enum observed::Result;
  static const std::array kTypes = {
      Type("send", {"id", "topic"},
           {"result", "broker", "queue", "offset", "body", "tag", "key", "transaction", "delay",
            "delay_level", "wait", "client", "answered"},
           {kOk, kStored, kUnknown, kRejected}),
      Type("check", {"id"}, {"broker", "client"}),
      Type("end-transaction", {"id", "outcome"}, {"broker", "client"},
           {kCommit, kRollback, kUnknown}),
      Type("subscribe", {"group", "topic"},
           {"client", "filter", "sql", "broadcasting", "orderly", "pop", "from_last"}),
      Type("deliver", {"group", "id"},
           {"client", "topic", "broker", "queue", "offset", "body", "retries", "pop", "invisible"}),
      Type("consumed", {"group", "id"},
           {"result", "client", "topic", "broker", "queue", "offset", "body", "retries"},
           {kOk, kFailed}),
      Type("ack", {"group", "id"}, {"client", "broker"}),
      Type("send-back", {"group", "id"},
           {"result", "client", "broker", "retries", "max_retries", "delay", "dead_letter"},
           {kOk, kUnknown}),
      Type("commit", {"group", "topic", "offset"}, {"result", "client", "broker", "queue"},
           {kOk, kUnknown}),
      Type("query", {"group", "topic", "offset"}, {"client", "broker", "queue", "other_replica"}),
      Type("seek", {"group", "topic", "offset"}, {"client", "broker", "queue"}),
      Type("skip", {"group", "topic", "offset"}, {"client", "broker", "queue"}),
      Type("queue-end", {"topic", "offset"}, {"broker", "queue", "other_replica"}),
      Type("fault", {"kind"}, {"node", "broker", "torn", "until"}),
      Type("reset", {}, {"group"}),
      Type("delete-topic", {"topic"}, {}),
      Type("advance", {"by"}, {}),
  };
  return kTypes;
}

std::span<const std::string_view> FaultKinds() {
  static const std::vector<std::string_view> kKinds = [] {
    std::vector<std::string_view> kinds = {observed::kCleanupFault, observed::kDiskFullFault};
    for (const StepInfo& step : kSteps) {
      if (step.is_fault || step.kind == StepKind::kResizeTopic) kinds.push_back(step.name);
    }
    return kinds;
  }();
  return kKinds;
}

bool IsWritable(const Event& event) {
  const LineType& type = LineTypes()[static_cast<size_t>(event.kind)];
  const auto is_set = [&](const HistoryKey& key) { return key.IsSetIn(event); };
  return std::ranges::all_of(std::span(type.keys).first(type.required), is_set) &&
         event.queue >= 0 && event.offset >= -1 && event.offset <= kLargestOffset;
}

sim::Status DeriveContract(observed::Broker& broker) {
  broker::BrokerSettings settings;
  for (const auto& [key, value] : broker.config) {
    if (sim::Status status = settings.Set(key, value); !status.ok()) return status;
  }
  broker.contract = ContractOf(settings);
  broker.fails_over = settings.enable_controller_mode;
  broker.waits_for_all = settings.all_ack_in_sync_state_set && settings.min_in_sync_replicas > 1 &&
                         !settings.enable_elect_unclean_master;
  return {};
}

}  // namespace hotfire::scenarios
