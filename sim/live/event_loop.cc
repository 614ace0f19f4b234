#include "hotfire/sim/live/event_loop.h"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/thread_pool.hpp>
#include <csignal>

#include "hotfire/sim/live/alarm.h"
#include "hotfire/sim/runtime/signal.h"

namespace hotfire::sim {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

// So that a slow sync of one file does not hold up those of others.
constexpr size_t kWorkers = 4;

// Enough for a request to pass through its tasks, yet busy tasks cannot starve the sockets.
constexpr int kRoundsPerPoll = 16;

// A century, which Asio's nanoseconds can still add to the present.
constexpr Duration kLongestWait = std::chrono::years(100);

}  // namespace

struct EventLoop::Asio {
  asio::io_context context{1};
  asio::signal_set signals{context, SIGINT, SIGTERM};
  Alarm alarm{context};
  asio::thread_pool workers{kWorkers};
};

EventLoop::EventLoop(std::function<void()> on_stop_signal)
    : on_stop_signal_(std::move(on_stop_signal)), asio_(std::make_unique<Asio>()) {
  WatchSignals();
}

EventLoop::~EventLoop() = default;

asio::io_context& EventLoop::context() { return asio_->context; }

// This wait is always pending, which also keeps the context from running out of work.
void EventLoop::WatchSignals() {
  asio_->signals.async_wait([this](const error_code& /*error*/, int /*signal*/) {
    WatchSignals();
    on_stop_signal_();
  });
}

void EventLoop::Wake(Wakeup& wakeup, Duration after) {
  if (after <= Duration(0)) return ready_.PushBack(wakeup);
  timers_.Add(wakeup, Now() + std::min(after, kLongestWait));
}

Task<Status> EventLoop::Offload(Host& host, std::function<Status()> work) {
  struct Outcome {
    Event known;
    Status status;
  };
  // The worker hands its reference back, so that the event is destroyed on the host's thread.
  std::shared_ptr<Outcome> outcome(new Outcome{Event(host)});
  asio::post(asio_->workers, [&context = context(), work = std::move(work), outcome]() mutable {
    asio::post(context, [outcome = std::move(outcome), status = work()] {
      outcome->status = status;
      outcome->known.Set();
    });
  });
  co_await outcome->known.Wait();
  co_return outcome->status;
}

// What these wakeups ask for waits for the next round.
void EventLoop::RunRound(List<Wakeup>& wakeups) {
  List<Wakeup> round;
  while (!wakeups.empty()) round.PushBack(wakeups.front());
  while (!round.empty() && !quit_) round.PopFront().Run();
}

void EventLoop::Run() {
  while (!quit_) {
    timers_.MoveDue(Now(), ready_);
    for (int round = 0; round < kRoundsPerPoll && !ready_.empty(); ++round) RunRound(ready_);
    RunRound(last_);
    if (ready_.empty() && last_.empty() && !quit_) asio_->alarm.SleepUntil(timers_.NextDeadline());
    asio_->context.poll();
  }
}

}  // namespace hotfire::sim
