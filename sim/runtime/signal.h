// Ways for the tasks of one host to wait for each other: Signal and Event.
#pragma once

#include <coroutine>

#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/list.h"

namespace hotfire::sim {

// A condition variable: `while (!ready) co_await signal.Wait();`
class Signal {
 public:
  // Yields true if notified, false at the deadline.
  class [[nodiscard]] Waiter : public ListNode {
   public:
    Waiter(Signal& signal, Instant deadline, bool notified)
        : signal_(signal), deadline_(deadline), notified_(notified) {}

    bool await_ready() const { return notified_; }
    void await_suspend(std::coroutine_handle<> task) {
      wakeup_.Resumes(task);
      signal_.waiters_.PushBack(*this);
      signal_.host_.WakeAt(wakeup_, deadline_);
    }
    bool await_resume() {
      Unlink();
      return notified_;
    }

   private:
    friend class Signal;

    Wakeup wakeup_;
    Signal& signal_;
    Instant deadline_;
    bool notified_;
  };

  explicit Signal(Host& host) : host_(host) {}

  Waiter Wait(Instant deadline = kNever) { return {*this, deadline, false}; }
  Waiter WaitUnless(bool ready, Instant deadline = kNever) { return {*this, deadline, ready}; }

  bool has_waiters() const { return !waiters_.empty(); }

  // Wakes every task that is waiting now.
  void Notify() {
    while (!waiters_.empty()) {
      Waiter& waiter = waiters_.PopFront();
      waiter.notified_ = true;
      host_.Wake(waiter.wakeup_, Duration(0));
    }
  }

 private:
  Host& host_;
  List<Waiter> waiters_;
};

// A flag that tasks can wait for. It stays set until Reset.
class Event {
 public:
  explicit Event(Host& host) : signal_(host) {}

  bool is_set() const { return set_; }
  void Set() {
    set_ = true;
    signal_.Notify();
  }
  void Reset() { set_ = false; }

  // Yields true once set, false at the deadline.
  Signal::Waiter Wait(Instant deadline = kNever) { return signal_.WaitUnless(set_, deadline); }

 private:
  Signal signal_;
  bool set_ = false;
};

}  // namespace hotfire::sim
