// Concurrency with an owner: TaskGroup, and WithTimeout on top of it.
//
//   TaskGroup tasks(host);
//   tasks.Spawn(Serve(host));
//   co_await tasks.Join();
#pragma once

#include <coroutine>
#include <optional>
#include <utility>

#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/signal.h"

namespace hotfire::sim {

// Cancels its tasks when destroyed, so declare it after everything that they use.
// An exception that escapes one of them ends the run.
class TaskGroup {
 public:
  explicit TaskGroup(Host& host) : host_(host), emptied_(host) {}
  ~TaskGroup() { Cancel(); }

  // The task starts once the caller has suspended.
  void Spawn(Task<> task) { Run(std::move(task)); }

  // Destroys the tasks where they stand, newest first. None of them may be the caller.
  void Cancel();

  // Yields true once no task is left, false at the deadline.
  Signal::Waiter Join(Instant deadline = kNever) { return emptied_.WaitUnless(empty(), deadline); }

  bool empty() const { return children_.empty(); }

 private:
  struct Child {
    struct promise_type : ListNode, Pooled {
      promise_type(TaskGroup& owner, const Task<>& /*task*/) : group(owner) {}
      ~promise_type();

      Child get_return_object();
      std::suspend_always initial_suspend() noexcept { return {}; }
      std::suspend_never final_suspend() noexcept { return {}; }
      void return_void() {}
      void unhandled_exception() { group.host_.Fail(std::current_exception()); }

      TaskGroup& group;
      Wakeup start;
    };
  };

  Child Run(Task<> task);

  Host& host_;
  Signal emptied_;
  List<Child::promise_type> children_;
};

// Runs `task`, or cancels it after `limit` and yields nothing.
template <typename T>
Task<std::optional<T>> WithTimeout(Host& host, Duration limit, Task<T> task) {
  std::optional<T> result;
  const auto keep = [](Task<T> from, std::optional<T>& to) -> Task<> { to.emplace(co_await from); };
  co_await WithTimeout(host, limit, keep(std::move(task), result));
  co_return result;
}

// Runs `task` and yields true, or cancels it after `limit` and yields false.
Task<bool> WithTimeout(Host& host, Duration limit, Task<> task);

}  // namespace hotfire::sim
