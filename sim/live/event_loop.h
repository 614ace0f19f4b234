// Runs one host's wakeups in real time, and waits in Asio while there are none.
// Asio's handlers only note what happened and ask for wakeups; tasks never run inside them.
#pragma once

#include <functional>
#include <memory>

#include "hotfire/sim/live/timer_queue.h"
#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/status.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming): the name is Asio's.
}  // namespace boost::asio

namespace hotfire::sim {

class EventLoop {
 public:
  // Calls `on_stop_signal` for each SIGINT and SIGTERM.
  explicit EventLoop(std::function<void()> on_stop_signal);
  ~EventLoop();

  static Instant Now() { return std::chrono::floor<Duration>(std::chrono::steady_clock::now()); }
  boost::asio::io_context& context();

  void Wake(Wakeup& wakeup, Duration after);
  // Runs `wakeup` when the tasks have done what they can, just before the loop turns to Asio.
  void WakeLast(Wakeup& wakeup) { last_.PushBack(wakeup); }

  // Runs `work` on another thread. It goes on if the task is cancelled, so it must own all it uses.
  Task<Status> Offload(Host& host, std::function<Status()> work);

  void Run();
  // Has Run return once the current wakeup has.
  void Quit() { quit_ = true; }

 private:
  struct Asio;

  void WatchSignals();
  void RunRound(List<Wakeup>& wakeups);

  std::function<void()> on_stop_signal_;
  List<Wakeup> ready_;
  List<Wakeup> last_;
  TimerQueue timers_;
  bool quit_ = false;
  std::unique_ptr<Asio> asio_;
};

}  // namespace hotfire::sim
