#include "hotfire/reports/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "hotfire/reports/terminal.h"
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
    return Redraw(Line(runs, failed, elapsed));
  }
  // Lines come ever more seldom, so that a night's sweep leaves a short log.
  due_ = elapsed + std::clamp<sim::Duration>(elapsed / 2, 5s, 60s);
  std::fputs((Line(runs, failed, elapsed) + '\n').c_str(), stream_);
  std::fflush(stream_);
}

std::string Progress::Line(uint64_t runs, uint64_t failed, sim::Duration elapsed) const {
  std::string line = fmt::format(
      "{}: {}, {} failed", name_,
      goal_.seeds ? Grouped(runs) + " of " + Counted(*goal_.seeds, "seed") : Counted(runs, "seed"),
      Grouped(failed));
  if (runs == 0 || elapsed < 1s) return line;
  const double rate = static_cast<double>(runs) / Seconds(elapsed);
  double left = 1e9;
  if (goal_.seeds) left = std::min(left, static_cast<double>(*goal_.seeds - runs) / rate);
  if (goal_.time) left = std::clamp(Seconds(*goal_.time - elapsed), 0.0, left);
  return fmt::format("{}, {:.{}f}/s, {} left", line, rate, rate < 10 ? 2 : 0, RoughTime(left));
}

void Progress::Redraw(std::string line) {
  winsize size{};
  ioctl(fileno(stream_), TIOCGWINSZ, &size);
  // A line that wrapped could not be drawn over.
  const size_t columns = (size.ws_col == 0 ? 80 : size.ws_col) - 1;
  line.resize(std::min(line.size(), columns));
  const size_t width = std::min(std::exchange(drawn_, line.size()), columns);
  std::fputs(fmt::format("\r{:{}}\r", line, width).c_str(), stream_);
  std::fflush(stream_);
}

}  // namespace hotfire::reports
