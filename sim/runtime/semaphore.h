// Semaphore and Mutex, which serve waiting tasks in the order that they came.
//
//   Permit lock = co_await mutex.Lock();
#pragma once

#include <coroutine>
#include <cstddef>
#include <utility>

#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/list.h"

namespace hotfire::sim {

class Semaphore;

// Goes back to its semaphore when destroyed.
class [[nodiscard]] Permit {
 public:
  Permit() = default;
  explicit Permit(Semaphore& semaphore) : semaphore_(&semaphore) {}
  Permit(Permit&& other) noexcept : semaphore_(std::exchange(other.semaphore_, nullptr)) {}
  Permit& operator=(Permit&& other) noexcept {
    Permit taken(std::move(other));
    std::swap(semaphore_, taken.semaphore_);
    return *this;
  }
  ~Permit() { Release(); }

  void Release();
  // Uses the permit up.
  void Forget() { semaphore_ = nullptr; }

 private:
  Semaphore* semaphore_ = nullptr;
};

// Must outlive its permits and the tasks that wait for one.
class Semaphore {
 public:
  class [[nodiscard]] Waiter : public ListNode {
   public:
    explicit Waiter(Semaphore& semaphore) : semaphore_(semaphore) {}

    bool await_ready() {
      if (semaphore_.free_ == 0) return false;
      --semaphore_.free_;
      permit_ = Permit(semaphore_);
      return true;
    }
    void await_suspend(std::coroutine_handle<> task) {
      wakeup_.Resumes(task);
      semaphore_.waiters_.PushBack(*this);
    }
    Permit await_resume() { return std::move(permit_); }

   private:
    friend class Semaphore;

    Wakeup wakeup_;
    Semaphore& semaphore_;
    Permit permit_;  // Held here, so that a task cancelled as it wakes passes the permit on.
  };

  Semaphore(Host& host, size_t permits) : host_(host), free_(permits) {}

  Waiter Acquire() { return Waiter(*this); }

  void AddPermit() {
    if (waiters_.empty()) {
      ++free_;
      return;
    }
    Waiter& waiter = waiters_.PopFront();
    waiter.permit_ = Permit(*this);
    host_.Wake(waiter.wakeup_, Duration(0));
  }

 private:
  Host& host_;
  size_t free_;
  List<Waiter> waiters_;
};

inline void Permit::Release() {
  if (semaphore_ != nullptr) std::exchange(semaphore_, nullptr)->AddPermit();
}

// Keeps other tasks out of a section that suspends.
class Mutex {
 public:
  explicit Mutex(Host& host) : semaphore_(host, 1) {}

  Semaphore::Waiter Lock() { return semaphore_.Acquire(); }

 private:
  Semaphore semaphore_;
};

}  // namespace hotfire::sim
