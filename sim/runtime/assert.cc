#include "hotfire/sim/runtime/assert.h"

#include <cstdio>
#include <cstdlib>

namespace hotfire::sim {

void FailAssertion(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "%s:%d: assertion failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace hotfire::sim
