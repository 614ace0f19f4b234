// The unit of scheduling: something that a host resumes or calls later. Destroying it cancels it.
#pragma once

#include <coroutine>
#include <cstdint>

#include "hotfire/sim/runtime/list.h"

namespace hotfire::sim {

class Wakeup : public ListNode {
 public:
  void Resumes(std::coroutine_handle<> coroutine) {
    function_ = nullptr;
    target_ = coroutine.address();
  }

  template <auto Method, typename Object>
  void Calls(Object& object) {
    function_ = [](void* target) { (static_cast<Object*>(target)->*Method)(); };
    target_ = &object;
  }

  bool pending() const { return !alone(); }
  void Cancel() { Unlink(); }

  // May destroy this.
  void Run() {
    if (function_ != nullptr) return function_(target_);
    std::coroutine_handle<>::from_address(target_).resume();
  }

  // The coroutine frame or object that Run will use.
  const void* target() const { return target_; }

  // For the scheduler that holds it.
  int64_t due = 0;
  void* owner = nullptr;
  uint32_t rank = 0;

 private:
  void (*function_)(void*) = nullptr;
  void* target_ = nullptr;
};

}  // namespace hotfire::sim
