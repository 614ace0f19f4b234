// What libFuzzer calls.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "hotfire/sim/runtime/random.h"
#include "hotfire/tests/fuzz/target.h"

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hotfire::fuzz::Try({reinterpret_cast<const char*>(data), size});
  return 0;
}

// Changes to single bytes seldom spell the numbers at which arithmetic goes wrong.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr auto kEdges = std::to_array<std::string_view>(
      {"0", "1", "-1", "65536", "2147483647", "-2147483648", "4294967296", "9223372036854775",
       "9223372036854775807", "-9223372036854775808", "18446744073709551615"});
  hotfire::sim::Random random(seed);
  std::string text(data, data + size);
  const size_t digit = text.find_first_of(kDigits, random.Below(size + 1));
  if (digit == text.npos || random.Below(3) > 0) return LLVMFuzzerMutate(data, size, most);
  const size_t begin = text.find_last_not_of(kDigits, digit) + 1;
  text.replace(begin, text.find_first_not_of(kDigits, digit) - begin, random.Pick(kEdges));
  return text.copy(reinterpret_cast<char*>(data), most);
}
// NOLINTEND(readability-identifier-naming)
