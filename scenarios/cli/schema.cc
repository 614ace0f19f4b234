// The schema takes whatever the reader does: any value may be quoted, a choice may be in any case,
// and a list of one may be just that one. tests/docs/test_schema.py holds the two together.
#include "hotfire/scenarios/cli/schema.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "hotfire/broker/config/conf_keys.h"
#include "hotfire/broker/config/settings.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/glossaries.h"
#include "hotfire/scenarios/plan/choices.h"
#include "hotfire/scenarios/plan/errands.h"
#include "hotfire/scenarios/plan/sites.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::cli {
namespace {

using Json = nlohmann::ordered_json;
using scenarios::Operand;
using scenarios::StepKind;
using scenarios::Words;

// `type` names a definition. With "[]" after it, it is a list of those, or one, or nothing.
struct Key {
  std::string name;
  std::string type;
  std::string meaning;
};
using Keys = std::vector<Key>;

Json Typed(std::string_view types) { return Json::object({{"type", Words(types)}}); }

Json Use(std::string_view type) {
  if (!type.ends_with("[]")) return Json::object({{"$ref", fmt::format("#/definitions/{}", type)}});
  const Json item = Use(type.substr(0, type.size() - 2));
  Json list = Typed("array null");
  list["items"] = item;
  return Json::object({{"if", Typed("array null")}, {"then", list}, {"else", item}});
}

Json Map(const Keys& keys) {
  Json map = Typed("object null");
  for (const auto& [name, type, meaning] : keys) {
    // Draft 7 ignores whatever stands beside a $ref.
    map["properties"][name] =
        meaning.empty() ? Use(type)
                        : Json{{"description", meaning}, {"allOf", Json::array({Use(type)})}};
  }
  map["additionalProperties"] = false;
  return map;
}

// The reader takes [] for an empty map.
Json OrEmptyList(Json map) {
  map["type"].push_back("array");
  map["maxItems"] = 0;
  return map;
}

Json Section(const Keys& keys) { return OrEmptyList(Map(keys)); }

Json ByName(std::string_view type, std::string_view types = "object") {
  Json map = Typed(types);
  map["additionalProperties"] = Use(type);
  return OrEmptyList(map);
}

// An editor offers the `examples`, and the pattern allows their other spellings.
template <typename Table>
Json Choice(const Table& table, std::string_view types = "string") {
  Json choice = Typed(types);
  std::string pattern;
  std::string list;
  for (const auto& entry : EntriesFrom(table)) {
    choice["examples"].push_back(entry.name);
    list += (list.empty() ? "" : ", ") + entry.name;
    if (!pattern.empty()) pattern += '|';
    for (const char letter : entry.name) {
      const char other = letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
      pattern += fmt::format("[{}{}]", letter, other);
    }
  }
  choice["pattern"] = fmt::format(R"(^\s*({})\s*$)", pattern);
  choice["patternErrorMessage"] = "Choose from " + list;
  return choice;
}

// The pattern asks only for a number and some unit; the reader judges the unit.
Json Quantity(const char* pattern, bool may_be_bare, std::string_view examples) {
  Json quantity = Typed("string number");
  quantity["pattern"] = pattern;
  quantity["patternErrorMessage"] = fmt::format("Write it as one of these: {}", examples);
  quantity["minimum"] = 0;
  if (!may_be_bare) quantity["maximum"] = 0;
  quantity["examples"] = Words(examples);
  return quantity;
}

void DefineValues(Json& types) {
  types["text"] = Typed("string number boolean");
  types["flag"] = Choice(Words("true false yes no on off"), "boolean string");
  types["count"] = {
      {"type", Words("integer string")}, {"minimum", 0}, {"pattern", R"(^\s*[0-9_,]+\.?\s*$)"}};
  types["time"] =
      Quantity(R"([0-9].*[^0-9_,.\s]\s*$|^[^0-9]*0[0_,.\s]*$)", false, "250ms 90s 1m30s");
  types["share"] =
      Quantity("[0-9].*([%\uff05]|[pP][pP][mM])|^[^0-9]*0[0_,.\\s]*$", false, "5% 200ppm");
  types["size"] = Quantity(R"(^\s*[0-9_.])", true, "256B 4KiB 64GiB");
  types["rate"] = Quantity("[0-9].*/", false, "50/s 1/min 3/10s");
  types["bandwidth"] = Quantity("[0-9].*/", false, "10MiB/s");
  types["version"] = Quantity(R"(^\s*(4\.9|5)(\.[0-9.xX]*)?\s*$)", true, "4.9 5");
  types["version"].update({{"minimum", 4.9}, {"exclusiveMaximum", 6}});
  types["bound"] = Quantity(R"(^\s*(<|>|==?)?\s*[0-9_,.]+\s*$)", true, ">1000 <5 =0");
  types["invariant"] = Choice(model::kInvariants);
  types["final-heal"] = Choice(scenarios::kFinalHeals);
  types["message-type"] = Choice(scenarios::kMessageTypes);
  types["send"] = Choice(scenarios::kSendModes);
  types["checker"] = Choice(scenarios::kCheckerKinds);
  types["from"] = Choice(Words("first last"));
  types["kind"] = Choice(Words("push pull simple"));
  types["model"] = Choice(Words("clustering broadcasting"));
  types["request"] = Choice(scenarios::kRequestKinds);
  types["errand"] = Choice(scenarios::kErrands);
  types["all"] = Choice(Words("all"));
  types["fault-point"] = {{"enum", scenarios::SiteNames(sim::SiteKind::kFaultPoint)}};
}

Keys Settings(const std::vector<std::string_view>& names) {
  Keys keys;
  for (const std::string_view name : names) keys.push_back({std::string(name), "text"});
  return keys;
}

void DefineCluster(Json& types) {
  std::vector<std::string_view> names = broker::BrokerSettings::Keys();
  for (const broker::Version version : {broker::Version::k5, broker::Version::k4_9}) {
    for (const std::string_view name : broker::ConfKeyNames(version)) {
      if (FindConfKey(name, version)->bearing != broker::Bearing::kIdentity) names.push_back(name);
    }
  }
  types["config"] = Section(Settings(names));
  types["broker"] = Section({{"group", "text", "Its brokerName"},
                             {"config", "config[]", "Its own broker.conf settings"}});
  types["cluster"] = Section({
      {"nameservers", "count", "namesrv-0, namesrv-1, ..."},
      {"groups", "count", "Broker groups: broker-a, broker-b, ..."},
      {"replicas", "count", "Brokers in each group; member 0 is the first master"},
      {"controllers", "count", "1, 3 or 5 turn controller mode on"},
      {"disk", "size", "For each broker"},
      {"rocketmq", "version", "The version to behave as"},
      {"config", "config[]", "broker.conf settings; brokerRole is the masters' role"},
      {"conf", "text[]", "broker.conf files, in place of groups and replicas"},
      {"brokers", "broker[]", "Each broker, as a repro file lists them"},
      {"vary", "flag", "Each seed draws what the file leaves out"},
  });
  types["topic"] = Section({{"queues", "count", "In each broker group"},
                            {"type", "message-type", "The messages that it takes"},
                            {"auto-create", "flag", "The first send to a broker creates it"}});
  types["topics"] = {{"type", Words("object string number boolean")},
                     {"additionalProperties", Use("topic")}};
}

// Defines what producers and consumers both have, under names that start with `role`.
void DefineGroup(Json& types, const std::string& role, std::string_view more_settings, Keys member,
                 const Keys& own) {
  std::vector<std::string_view> settings = broker::ClientSettings::Keys();
  const std::string more = fmt::format(
      "instanceName consumeThreadMax vipChannelEnabled consumeMessageBatchMaxSize pullInterval "
      "sendLatencyFaultEnable {}",
      more_settings);
  std::ranges::copy(Words(more), std::back_inserter(settings));
  types[role + "-client"] = Section(Settings(settings));
  member.push_back({"client-id", "text", "In place of the one that its address gives"});
  types[role + "-member"] = Section(member);
  types[role + "-members"] = ByName(role + "-member", "object null");
  types[role + "-members"]["propertyNames"] = Use("count");
  Keys keys = {{"topic", "text", "May be left out if there is only one"},
               {"count", "count", "Nodes: NAME-0, NAME-1, ..."},
               {"client", role + "-client[]", "The Java client's settings"},
               {"members", role + "-members", "By number, what one member does otherwise"},
               {"shares-client", "text-or-none", "The group whose nodes it runs on"}};
  keys.insert(keys.end(), own.begin(), own.end());
  types[role] = Section(keys);
  types[role + "s"] = ByName(role);
}

void DefineClients(Json& types) {
  types["text-or-none"] = OrEmptyList(Typed("string number boolean null"));
  types["transaction"] = Section({
      {"commit", "share", "Of the first answers"},
      {"rollback", "share", "Of the first answers"},
      {"unknown", "share", "Of the first answers"},
      {"takes", "time", "The local transaction's time"},
      {"immunity", "time", "Before the first check"},
      {"checker", "checker", "How it answers the broker's checks"},
      {"checker-takes", "time", "How long a slow checker stalls"},
  });
  DefineGroup(types, "producer", "", {},
              {{"rate", "rate", "Messages for each node"},
               {"messages", "count", "Each node stops after this many"},
               {"size", "size", "Of a message's body"},
               {"send", "send", "Whether it waits for the reply"},
               {"batch", "count", "Messages in a request"},
               {"tags", "text[]", "Used in turn"},
               {"keys", "count", "Sharding keys, used in turn"},
               {"delay", "time", "Sends timer messages"},
               {"delay-level", "count", "A level of messageDelayLevel, from 1"},
               {"transaction", "transaction", "Each message is a transaction"}});
  const Keys listener = {{"filter", "text", "Tags, as in \"a || b\""},
                         {"sql", "text", "An SQL92 condition, in place of filter"},
                         {"takes", "time", "The listener's time for each message"},
                         {"fails", "share", "Of the attempts"}};
  Keys consumer = {{"kind", "kind", "A pull consumer is the lite one, and a simple one pops"},
                   {"model", "model", "Whether the members share the messages"},
                   {"from", "from", "Where a group with no offset starts"},
                   {"orderly", "flag", "Locks each queue, and takes one message at a time"},
                   {"max-retries", "count", "Then the message is a dead letter"}};
  consumer.insert(consumer.end(), listener.begin(), listener.end());
  DefineGroup(types, "consumer", "maxReconsumeTimes consumeFromWhere", listener, consumer);
}

const char* TypeOf(Operand operand) {
  if (operand == Operand::kSides || operand == Operand::kLink) return "text[][]";
  if (operand == Operand::kRequest) return "request";
  if (operand == Operand::kErrand) return "errand";
  return operand == Operand::kAll ? "all" : "text";
}

const char* TypeOf(StepKind kind, std::string_view key) {
  if (key == "to" && kind == StepKind::kResizeTopic) return "count";
  if (key == "to" && kind == StepKind::kResetOffset) return "time";
  if (key == "to" || key == "rate" || key == "drift") return "share";
  if (key == "bandwidth") return "bandwidth";
  if (key == "one-way") return "flag";
  return key == "count" ? "count" : "time";
}

void DefineSteps(Json& types) {
  const Keys trigger = {{"at", "time", "When it fires"},
                        {"when", "fault-point", "It fires as a node reaches this place"},
                        {"nth", "count", "Which passage of the fault point"},
                        {"on", "text", "The node that reaches the fault point"}};
  Json actions;
  std::vector<std::string_view> faults = {"all"};
  for (const scenarios::StepInfo& step : scenarios::kSteps) {
    Keys keys = trigger;
    keys.push_back({std::string(step.name), TypeOf(step.operand), std::string(step.meaning)});
    for (const std::string_view key : Words(step.keys)) {
      keys.push_back({std::string(key), TypeOf(step.kind, key)});
    }
    Json action = Map(keys);
    action["type"] = "object";
    action["required"].push_back(step.name);
    actions.push_back(action);
    if (step.is_fault) faults.push_back(step.name);
  }
  types["step"]["anyOf"] = actions;
  types["fault"] = Choice(faults);
}

Json Expectations() {
  Keys keys;
  for (const auto& count : model::kCountFields) keys.push_back({std::string(count.name), "bounds"});
  for (const auto& excuse : model::kExcuses) {
    keys.push_back({fmt::format("excused.{}", excuse.name), "bounds", std::string(excuse.meaning)});
  }
  for (const std::string_view probe : scenarios::SiteNames(sim::SiteKind::kProbe)) {
    keys.push_back({fmt::format("probe.{}", probe), "bounds"});
  }
  return Section(keys);
}

}  // namespace

ExitStatus PrintSchema(const Arguments& /*arguments*/) {
  Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"},
                 {"title", "Hotfire scenario"}};
  schema.update(Map({
      {"about", "text-or-none", "A description"},
      {"cluster", "cluster", "The servers and their settings"},
      {"topics", "topics[]", "By name"},
      {"producers", "producers", "Groups by name; by default one for each topic"},
      {"consumers", "consumers", "Groups by name; by default one for each topic"},
      {"duration", "time", "Then producers stop, faults heal and consumers drain"},
      {"steps", "step[]", "Scripted faults"},
      {"chaos", "fault[]", "Kinds of step to inject at random"},
      {"final-heal", "final-heal", "How much heals before the drain"},
      {"require", "invariant[]", "Invariants that accept no excuse"},
      {"expect", "expectations", "Bounds on the means over a sweep's runs"},
      {"format", "count", "Of a repro file"},
      {"scenario", "text", "The scenario's name, in place of the file's"},
      {"seed", "count", "Makes the file one run"},
      {"digest", "text", "Of the events that the run gave"},
  }));
  schema["type"] = "object";
  schema["required"].push_back("topics");
  schema["patternProperties"]["^x-"]["description"] = "Holds YAML anchors, and has no meaning";
  Json& types = schema["definitions"];
  DefineValues(types);
  DefineCluster(types);
  DefineClients(types);
  DefineSteps(types);
  types["bounds"] = Use("bound[]");
  types["expectations"] = Expectations();
  Print(stdout, schema.dump(2) + "\n");
  return ExitStatus::kHeld;
}

}  // namespace hotfire::cli
