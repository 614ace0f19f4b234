// A bounded queue between the tasks of one host, for any number of senders and receivers.
#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "hotfire/sim/runtime/assert.h"
#include "hotfire/sim/runtime/semaphore.h"

namespace hotfire::sim {

// A task that is cancelled while it waits here takes nothing out and puts nothing in.
template <typename T>
class Channel {
 public:
  Channel(Host& host, size_t capacity) : filled_(host, 0), vacant_(host, capacity) {
    HOTFIRE_ASSERT(capacity > 0);
  }

  // Waits for room. False if the channel is closed.
  Task<bool> Send(T value) {
    Permit room = co_await vacant_.Acquire();
    if (closed_) co_return false;
    room.Forget();
    values_.push_back(std::move(value));
    filled_.AddPermit();
    co_return true;
  }

  // Waits for a value. None once the channel is closed and empty.
  Task<std::optional<T>> Receive() {
    Permit turn = co_await filled_.Acquire();
    if (values_.empty()) co_return std::nullopt;
    turn.Forget();
    T value = std::move(values_.front());
    values_.pop_front();
    vacant_.AddPermit();
    co_return value;
  }

  // One spare permit on each side passes from waiter to waiter, and so wakes them all.
  void Close() {
    if (std::exchange(closed_, true)) return;
    filled_.AddPermit();
    vacant_.AddPermit();
  }

  size_t size() const { return values_.size(); }

 private:
  std::deque<T> values_;
  Semaphore filled_;
  Semaphore vacant_;
  bool closed_ = false;
};

}  // namespace hotfire::sim
