#include <fmt/format.h>

#include "hotfire/scenarios/observe/format.h"
#include "hotfire/scenarios/observe/history_file.h"
#include "hotfire/scenarios/observe/json_line.h"

namespace hotfire::scenarios {
namespace {

using observed::Event;
using observed::History;

void AppendKey(std::string& out, std::string_view key) {
  out.append(",\"").append(key).append("\":");
}

void AppendText(std::string& out, std::string_view key, std::string_view text) {
  AppendKey(out, key);
  AppendJsonString(out, text);
}

void AppendValue(std::string& out, const History& history, const Event& event,
                 const HistoryKey& key) {
  const auto append = [&]<typename T>(T Event::* member) {
    const T value = event.*member;
    if constexpr (std::is_same_v<T, observed::Name>) {
      AppendJsonString(out, (member == &Event::id ? history.ids : history.names)[value]);
    } else if constexpr (std::is_same_v<T, observed::Result>) {
      AppendJsonString(out, kResultNames[static_cast<size_t>(value)]);
    } else if constexpr (std::is_same_v<T, uint64_t>) {
      fmt::format_to(std::back_inserter(out), "\"{:016x}\"", value);
    } else if constexpr (std::is_same_v<T, sim::Duration>) {
      fmt::format_to(std::back_inserter(out), "{}.{:03}", value.count() / 1'000,
                     value.count() % 1'000);
    } else {
      fmt::format_to(std::back_inserter(out), "{}", value);
    }
  };
  AppendKey(out, key.name);
  std::visit(append, key.field);
}

std::string HeadOf(const History& history, std::span<const model::Invariant> required) {
  std::string line = fmt::format(R"({{"type":"history","format":{},"drained":{})", kHistoryFormat,
                                 history.drained);
  if (history.served) line += R"(,"served":true)";
  if (history.cut_short) line += R"(,"cut_short":true)";
  std::vector<std::string_view> names;
  for (const auto invariants : {std::span(history.require), required}) {
    for (const model::Invariant invariant : invariants) names.push_back(NameOf(invariant));
  }
  if (!names.empty()) AppendText(line, "require", fmt::format("{}", fmt::join(names, ",")));
  return line + "}\n";
}

}  // namespace

void WriteHistory(const History& history, std::span<const model::Invariant> required,
                  const std::function<void(std::string_view)>& write) {
  write(HeadOf(history, required));
  std::string line;
  for (const observed::Broker& broker : history.brokers) {
    line = R"({"type":"settings")";
    if (broker.name != 0) AppendText(line, "broker", history.names[broker.name]);
    line += fmt::format(R"(,"replicas":{})", broker.replicas);
    for (const auto& [key, value] : broker.config) AppendText(line, key, value);
    write(line += "}\n");
  }
  for (const Event& event : history.events) {
    const LineType& type = LineTypes()[static_cast<size_t>(event.kind)];
    line.assign(R"({"type":")").append(type.name).append(1, '"');
    for (const HistoryKey& key : type.keys) {
      // These read better for being there.
      const bool shown = key.name == "at" || (key.name == "queue" && event.offset >= 0) ||
                         (key.name == "result" && event.kind == observed::Kind::kSend);
      if (shown || key.IsSetIn(event)) AppendValue(line, history, event, key);
    }
    write(line += "}\n");
  }
  write("{\"type\":\"end\"}\n");
}

void NumberLines(History& history) {
  auto line = static_cast<uint32_t>(1 + history.brokers.size());
  for (Event& event : history.events) event.line = ++line;
}

}  // namespace hotfire::scenarios
