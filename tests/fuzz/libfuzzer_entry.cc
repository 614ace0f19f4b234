#include <cstddef>
#include <cstdint>

#include "hotfire/tests/fuzz/target.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hotfire::fuzz::Try({reinterpret_cast<const char*>(data), size});
  return 0;
}
