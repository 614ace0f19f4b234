// Task<T>, the coroutine type of all node code.
//
//   Task<int> Answer(Host& host) {
//     co_await host.Sleep(1s);
//     co_return 42;
//   }
//
// A task starts when it is awaited or spawned. Destroying it cancels it where it stands: its locals
// are destroyed and it never runs again. A lambda's captures can die while its coroutine is
// suspended, so pass state as parameters.
#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

#include "hotfire/sim/runtime/pool.h"

namespace hotfire::sim {
namespace internal {

struct PromiseBase : Pooled {
  struct ResumeCaller : std::suspend_always {
    template <typename Promise>
    std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> self) noexcept {
      const std::coroutine_handle<> caller = self.promise().caller;
      return caller ? caller : std::noop_coroutine();
    }
  };

  std::suspend_always initial_suspend() noexcept { return {}; }
  ResumeCaller final_suspend() noexcept { return {}; }
  void unhandled_exception() { exception = std::current_exception(); }

  std::coroutine_handle<> caller;  // Set only once the task has had to wait.
  std::exception_ptr exception;
};

template <typename T>
struct Promise : PromiseBase {
  template <typename U = T>
  void return_value(U&& value) {
    result.emplace(std::forward<U>(value));
  }
  T Take() { return std::move(*result); }

  std::optional<T> result;
};

template <>
struct Promise<void> : PromiseBase {
  void return_void() {}
  void Take() {}
};

}  // namespace internal

template <typename T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : internal::Promise<T> {
    Task get_return_object() { return Task(Handle::from_promise(*this)); }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Task& operator=(Task&& other) noexcept {
    Task taken(std::move(other));
    std::swap(handle_, taken.handle_);
    return *this;
  }
  ~Task() {
    if (handle_) handle_.destroy();
  }

  // Runs the task as a plain call. One that never waits returns here, so a loop over such tasks
  // does not grow the stack even where the compiler makes no tail calls. Recursion grows it, as
  // that of plain functions does.
  bool await_ready() {
    handle_.resume();
    return handle_.done();
  }
  void await_suspend(std::coroutine_handle<> caller) { handle_.promise().caller = caller; }
  T await_resume() {
    if (handle_.promise().exception) std::rethrow_exception(handle_.promise().exception);
    return handle_.promise().Take();
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace hotfire::sim
