// Takes a run's events as they happen, and prints or keeps those that pass a filter.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hotfire/model/history.h"
#include "hotfire/reports/events.h"
#include "hotfire/sim/runtime/log.h"

namespace hotfire::scenarios {

// An event must pass each part that is set.
struct TraceFilter {
  bool operator==(const TraceFilter&) const = default;

  std::vector<std::string> nodes;
  std::optional<model::MessageId> message;
  sim::Duration from{0};
  sim::Duration to = model::kForever;
};

struct JournalOptions {
  TraceFilter filter;
  std::function<void(const std::string& line)> print;
  size_t most_kept = 0;  // After that many, only steps and rare log lines are kept.
};

class Journal {
 public:
  // An event's node is a place in `nodes`.
  Journal(std::vector<std::string> nodes, JournalOptions options, reports::EventTable& table)
      : nodes_(std::move(nodes)), options_(std::move(options)), table_(table) {}

  const std::vector<std::string>& nodes() const { return nodes_; }
  bool is_idle() const { return !options_.print && options_.most_kept == 0; }

  // Whether no later frame or append would be printed or kept.
  bool is_full() const { return !options_.print && thinned_from_; }

  // Gives the event its detail: its peer, its messages and the fields. Yields its place in the
  // table, or kNoPlace.
  uint32_t Add(reports::Event event, std::span<const model::MessageId> messages,
               std::vector<sim::LogField> fields);
  void MarkRead(uint32_t place, sim::Duration at);

  // For the reader of the table: what it lacks.
  std::vector<std::string> Notes() const;

 private:
  std::string_view NameOf(uint32_t node) const;
  bool Passes(const reports::Event& event, std::span<const model::MessageId> messages) const;
  bool HasRoomFor(const reports::Event& event, std::span<const model::MessageId> messages);

  std::vector<std::string> nodes_;
  JournalOptions options_;
  reports::EventTable& table_;
  std::optional<sim::Duration> thinned_from_;
};

}  // namespace hotfire::scenarios
