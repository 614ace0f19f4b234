#include "hotfire/scenarios/serve/status_report.h"

#include <fmt/chrono.h>

#include "hotfire/reports/columns.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::serve {
namespace {

using reports::Grid;

// Nothing if it has only its heading.
std::string Table(const Grid& rows) {
  return rows.size() == 1 ? "" : "\n" + reports::Align(rows, "");
}

std::string TextOf(const StatusReport& report) {
  Grid nodes = {{"node", "state", "address", "role"}};
  for (const StatusReport::Node& node : report.nodes) {
    nodes.push_back({node.name, std::string(node.state), node.address, node.role});
  }
  Grid topics = {{"topic", "queues", "messages"}};
  for (const auto& [name, topic] : report.survey.topics) {
    topics.push_back({name, std::to_string(topic.queues), std::to_string(topic.messages)});
  }
  Grid groups = {{"group", "topic", "lag"}};
  for (const auto& [key, lag] : report.survey.lags) {
    groups.push_back({scenarios::Escape(key.first, 255), key.second, std::to_string(lag)});
  }
  const std::time_t time = sim::ToMillis(report.time) / 1000;
  return fmt::format("time: {:%F %T} UTC, {} ahead\nconnections: {}\n{}{}{}", fmt::gmtime(time),
                     sim::ToString(report.ahead), report.connections, Table(nodes), Table(topics),
                     Table(groups));
}

std::string JsonOf(const StatusReport& report) {
  sim::Buffer out;
  broker::JsonWriter json(out);
  json.Begin('{').Key("ok").Boolean(true).Key("namesrv").String(report.nameservers);
  json.Key("time_ms").Integer(sim::ToMillis(report.time));
  json.Key("ahead_ms").Integer(sim::ToMillis(report.ahead));
  json.Key("connections").Integer(static_cast<int64_t>(report.connections));
  json.Key("nodes").Begin('[');
  for (const StatusReport::Node& node : report.nodes) {
    json.Begin('{').Key("name").String(node.name).Key("state").String(node.state);
    if (!node.address.empty()) json.Key("address").String(node.address);
    if (!node.role.empty()) json.Key("role").String(node.role);
    json.End('}');
  }
  json.End(']').Key("topics").Begin('[');
  for (const auto& [name, topic] : report.survey.topics) {
    json.Begin('{').Key("name").String(name).Key("queues").Integer(topic.queues);
    json.Key("messages").Integer(topic.messages).End('}');
  }
  json.End(']').Key("groups").Begin('[');
  for (const auto& [key, lag] : report.survey.lags) {
    json.Begin('{').Key("name").String(scenarios::Escape(key.first, 255));
    json.Key("topic").String(key.second).Key("lag").Integer(lag).End('}');
  }
  json.End(']').End('}');
  return std::string(out.view()) + '\n';
}

}  // namespace

Answer Describe(const StatusReport& report) { return {TextOf(report), JsonOf(report)}; }

}  // namespace hotfire::serve
