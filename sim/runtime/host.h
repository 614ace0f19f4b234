// The seam: everything that node code may ask of the machine it runs on. Code that uses only a Host
// runs unchanged in a simulated world (sim/world) and on the operating system (sim/live).
// A host and everything that it hands out belong to one thread.
#pragma once

#include <fmt/core.h>

#include <coroutine>
#include <exception>
#include <optional>
#include <string_view>
#include <vector>

#include "hotfire/sim/runtime/log.h"
#include "hotfire/sim/runtime/random.h"
#include "hotfire/sim/runtime/site.h"
#include "hotfire/sim/runtime/task.h"
#include "hotfire/sim/runtime/time.h"
#include "hotfire/sim/runtime/wakeup.h"

namespace hotfire::sim {

class Disk;
class Event;
class Network;

class Host {
 public:
  class Delay;

  virtual ~Host() = default;

  virtual std::string_view name() const = 0;
  virtual Network& network() = 0;
  virtual Disk& disk() = 0;
  virtual Random& random() = 0;

  // Set when the process is asked to stop. It should then tidy up and return from its main task.
  virtual Event& stopping() = 0;

  virtual Instant Now() = 0;
  // Two reads can differ with no wait between them.
  virtual WallTime WallClock() = 0;

  // kNever if that lies beyond the clock's range, as Duration::max() does.
  Instant DeadlineIn(Duration timeout) {
    const Instant now = Now();
    return timeout < kNever - now ? now + timeout : kNever;
  }

  Delay Sleep(Duration duration);
  Delay SleepUntil(Instant deadline);
  // Lets other ready tasks run.
  Delay Yield();

  // Notes that this place was reached: `host.Probe<"log-cut-short">()`.
  template <SiteName Name>
  [[gnu::cold, gnu::noinline]] void Probe() {
    ReachProbe(internal::kSite<Name, SiteKind::kProbe>);
  }

  // Lets a simulation delay or kill the process here: `co_await host.FaultPoint<"appended">()`.
  template <SiteName Name>
  Delay FaultPoint();

  // `host.Log("recovered", "end", end, "clean", false)`. Formats nothing unless someone listens.
  template <typename... KeysAndValues>
  void Log(std::string_view event, const KeysAndValues&... fields) {
    if (logging()) FormatAndWrite(event, fields...);
  }

  // For the authors of awaitables. Runs `wakeup` once, never inside this call, in place of any
  // earlier request for it.
  virtual void Wake(Wakeup& wakeup, Duration after) = 0;
  void WakeAt(Wakeup& wakeup, Instant deadline) {
    if (deadline != kNever) Wake(wakeup, deadline - Now());
  }

  // Ends the run with an exception that no task caught.
  virtual void Fail(std::exception_ptr exception) = 0;

 private:
  virtual void ReachProbe(const Site& site) = 0;
  // How long to suspend the task, if at all.
  virtual std::optional<Duration> ReachFaultPoint(const Site& site) = 0;
  virtual bool logging() const = 0;
  virtual void WriteLog(std::string_view event, std::vector<LogField> fields) = 0;

  template <typename... KeysAndValues>
  [[gnu::cold, gnu::noinline]] void FormatAndWrite(std::string_view event,
                                                   const KeysAndValues&... fields) {
    std::vector<LogField> formatted;
    if constexpr (sizeof...(fields) > 0) Format(formatted, fields...);
    WriteLog(event, std::move(formatted));
  }

  template <typename Value, typename... Rest>
  static void Format(std::vector<LogField>& fields, std::string_view key, const Value& value,
                     const Rest&... rest) {
    if constexpr (requires { ToString(value); }) {
      fields.push_back({key, ToString(value)});
    } else {
      fields.push_back({key, fmt::format("{}", value)});
    }
    if constexpr (sizeof...(rest) > 0) Format(fields, rest...);
  }
};

class [[nodiscard]] Host::Delay {
 public:
  Delay(Host& host, std::optional<Duration> duration) : host_(host), duration_(duration) {}

  bool await_ready() const { return !duration_; }
  void await_suspend(std::coroutine_handle<> task) {
    wakeup_.Resumes(task);
    if (*duration_ != Duration::max()) host_.Wake(wakeup_, *duration_);
  }
  void await_resume() const {}

 private:
  Wakeup wakeup_;
  Host& host_;
  std::optional<Duration> duration_;
};

inline Host::Delay Host::Sleep(Duration duration) { return {*this, duration}; }
inline Host::Delay Host::Yield() { return {*this, Duration(0)}; }
inline Host::Delay Host::SleepUntil(Instant deadline) {
  return {*this, deadline == kNever ? Duration::max() : deadline - Now()};
}

template <SiteName Name>
Host::Delay Host::FaultPoint() {
  return {*this, ReachFaultPoint(internal::kSite<Name, SiteKind::kFaultPoint>)};
}

}  // namespace hotfire::sim
