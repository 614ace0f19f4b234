#include "hotfire/reports/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "hotfire/reports/colour.h"
#include "hotfire/reports/grouping.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {

using namespace std::chrono_literals;

Progress::Progress(std::FILE* stream, std::string_view name, Goal goal)
    : stream_(stream), terminal_(IsTerminal(stream)), name_(Printable(name)), goal_(goal) {}

Progress::~Progress() {
  if (drawn_ > 0) Redraw("");
}

void Progress::Update(uint64_t runs, uint64_t failed, sim::Duration elapsed) {
  if (elapsed < due_) return;
  if (terminal_) {
    due_ = elapsed + 100ms;
    return Redraw(Bar(runs, elapsed) + Line(runs, failed, elapsed) + "  " + name_);
  }
  // Lines come ever more seldom, so that a night's sweep leaves a short log.
  due_ = elapsed + std::clamp<sim::Duration>(elapsed / 2, 5s, 60s);
  std::fputs((name_ + ": " + Line(runs, failed, elapsed) + '\n').c_str(), stream_);
  std::fflush(stream_);
}

void Progress::Update(uint64_t runs, std::span<const Failure> failures, sim::Duration elapsed) {
  for (const Finding& finding : GroupByCause(failures.subspan(failures_seen_))) {
    causes_.insert(finding.invariant + ": " + finding.cause);
  }
  failures_seen_ = failures.size();
  Update(runs, failures_seen_, elapsed);
}

std::string Progress::Line(uint64_t runs, uint64_t failed, sim::Duration elapsed) const {
  std::string line = fmt::format(
      "{}, {} failed",
      goal_.seeds ? Grouped(runs) + " of " + Counted(*goal_.seeds, "seed") : Counted(runs, "seed"),
      Grouped(failed));
  if (!causes_.empty()) line += ", " + Counted(causes_.size(), "finding");
  if (runs == 0 || elapsed < 1s) return line;
  const double rate = static_cast<double>(runs) / Seconds(elapsed);
  double left = 1e9;
  if (goal_.seeds) left = std::min(left, static_cast<double>(*goal_.seeds - runs) / rate);
  if (goal_.time) left = std::clamp(Seconds(*goal_.time - elapsed), 0.0, left);
  return fmt::format("{}, {:.{}f}/s, {} left", line, rate, rate < 10 ? 2 : 0, RoughTime(left));
}

std::string Progress::Bar(uint64_t runs, sim::Duration elapsed) const {
  constexpr size_t kCells = 16;
  double done = goal_.time ? Seconds(elapsed) / std::max(Seconds(*goal_.time), 1e-6) : 0;
  if (goal_.seeds > 0)
    done = std::max(done, static_cast<double>(runs) / static_cast<double>(*goal_.seeds));
  const auto full = static_cast<size_t>(std::min(done, 1.0) * kCells);
  return fmt::format("[{:{}}] ", std::string(full, '#'), kCells);
}

void Progress::Redraw(std::string_view line) {
  winsize size{};
  ioctl(fileno(stream_), TIOCGWINSZ, &size);
  // A line that wrapped could not be drawn over. No character takes more columns than bytes.
  size_t kept = std::min<size_t>(line.size(), (size.ws_col == 0 ? 80 : size.ws_col) - 1);
  while (kept < line.size() && kept > 0 && (line[kept] & 0xc0) == 0x80) --kept;
  std::fputs(
      fmt::format("\r{:{}}\r{}\r", "", std::exchange(drawn_, kept), line.substr(0, kept)).c_str(),
      stream_);
  std::fflush(stream_);
}

}  // namespace hotfire::reports
