// Assertions on our own invariants. They stay on in every build type.
#pragma once

namespace hotfire::sim {

[[noreturn]] void FailAssertion(const char* condition, const char* file, int line);

}  // namespace hotfire::sim

// Prints the condition and aborts, which a sweep reports as the failure of one seed.
#define HOTFIRE_ASSERT(condition)                    \
  (__builtin_expect(static_cast<bool>(condition), 1) \
       ? void()                                      \
       : ::hotfire::sim::FailAssertion(#condition, __FILE_NAME__, __LINE__))
