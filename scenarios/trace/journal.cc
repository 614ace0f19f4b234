#include "hotfire/scenarios/trace/journal.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/model/findings.h"
#include "hotfire/reports/text.h"

namespace hotfire::scenarios {

using reports::Event;
using reports::kNoPlace;

std::string_view Journal::NameOf(uint32_t node) const {
  return node == kNoPlace ? std::string_view("world") : nodes_[node];
}

bool Journal::Passes(const Event& event, std::span<const model::MessageId> messages) const {
  const auto& [nodes, message, from, to] = options_.filter;
  return event.at >= from && event.at <= to &&
         (nodes.empty() || std::ranges::count(nodes, NameOf(event.node)) > 0) &&
         (!message || std::ranges::count(messages, *message) > 0);
}

bool Journal::HasRoomFor(const Event& event, std::span<const model::MessageId> messages) {
  if (table_.size() < options_.most_kept) return true;
  if (!thinned_from_) thinned_from_ = event.at;
  const bool is_rare =
      event.kind == Event::Kind::kStep || (event.kind == Event::Kind::kLog && messages.empty());
  return is_rare && table_.size() < options_.most_kept + options_.most_kept / 8;
}

uint32_t Journal::Add(Event event, std::span<const model::MessageId> messages,
                      std::vector<sim::LogField> fields) {
  if (!Passes(event, messages)) return kNoPlace;
  const bool keeps = HasRoomFor(event, messages);
  if (!keeps && !options_.print) return kNoPlace;
  if (!messages.empty() && std::ranges::count(fields, "message", &sim::LogField::key) == 0) {
    fields.insert(fields.begin(), {"message", absl::StrJoin(messages, ",")});
  }
  if (event.peer != kNoPlace) fields.insert(fields.begin(), {"to", nodes_[event.peer]});
  const std::string_view node = NameOf(event.node);
  const std::string line = ToString(sim::LogRecord{event.at, node, event.name, std::move(fields)});
  if (options_.print) options_.print(line);
  if (!keeps) return kNoPlace;
  // The line opens with the time, the node and the name, each with a space behind it.
  const size_t opening = line.find(' ', line.find('.')) + node.size() + event.name.size() + 3;
  event.detail = std::string_view(line).substr(std::min(opening, line.size()));
  return table_.Add(event, messages);
}

void Journal::MarkRead(uint32_t place, sim::Duration at) {
  if (place != kNoPlace) table_.MarkRead(place, at);
}

std::vector<std::string> Journal::Notes() const {
  std::vector<std::string> notes;
  if (options_.filter != TraceFilter()) {
    notes.emplace_back("Only the events that pass the replay's filters were kept.");
  }
  if (thinned_from_ && options_.most_kept > 0) {
    notes.push_back(fmt::format(
        "After {} events, at {}, frames and appends were no longer kept. Replay with --from and "
        "--to for a later part.",
        reports::Grouped(options_.most_kept), model::Time(*thinned_from_)));
  }
  return notes;
}

}  // namespace hotfire::scenarios
