#include "hotfire/sim/runtime/task_group.h"

namespace hotfire::sim {
namespace {

Task<> Catch(Task<> task, std::exception_ptr& exception) {
  try {
    co_await task;
  } catch (...) {
    exception = std::current_exception();
  }
}

}  // namespace

TaskGroup::Child TaskGroup::Child::promise_type::get_return_object() {
  group.children_.PushBack(*this);
  start.Resumes(std::coroutine_handle<promise_type>::from_promise(*this));
  group.host_.Wake(start, Duration(0));
  return {};
}

TaskGroup::Child::promise_type::~promise_type() {
  Unlink();
  if (group.empty()) group.emptied_.Notify();
}

TaskGroup::Child TaskGroup::Run(Task<> task) {
  // As a local it dies before the promise does, whatever order the compiler gives parameters.
  Task<> running = std::move(task);
  co_await running;
}

void TaskGroup::Cancel() {
  while (!children_.empty()) {
    std::coroutine_handle<Child::promise_type>::from_promise(children_.back()).destroy();
  }
}

Task<bool> WithTimeout(Host& host, Duration limit, Task<> task) {
  std::exception_ptr exception;
  TaskGroup group(host);
  group.Spawn(Catch(std::move(task), exception));
  co_await group.Join(host.DeadlineIn(limit));
  if (exception) std::rethrow_exception(exception);
  const bool finished = group.empty();
  co_return finished;
}

}  // namespace hotfire::sim
