// How far a sweep has come: a bar that redraws on a terminal, and else a line now and then.
#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "hotfire/reports/report.h"

namespace hotfire::reports {

// Where a sweep will end: at whichever comes first.
struct Goal {
  std::optional<uint64_t> seeds;
  std::optional<sim::Duration> time;
};

class Progress {
 public:
  Progress(std::FILE* stream, std::string_view name, Goal goal);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();  // Clears a terminal's line.

  // Writes only if it is time to, so it may be called often.
  void Update(uint64_t runs, uint64_t failed, sim::Duration elapsed);
  // The same, and shows how many findings the failures make. They may only grow.
  void Update(uint64_t runs, std::span<const Failure> failures, sim::Duration elapsed);

 private:
  std::string Line(uint64_t runs, uint64_t failed, sim::Duration elapsed) const;
  std::string Bar(uint64_t runs, sim::Duration elapsed) const;
  void Redraw(std::string_view line);

  std::FILE* stream_;
  bool terminal_;
  std::string name_;
  Goal goal_;
  sim::Duration due_{0};
  size_t failures_seen_ = 0;
  std::set<std::string> causes_;
  size_t drawn_ = 0;  // No fewer than the columns in use.
};

}  // namespace hotfire::reports
