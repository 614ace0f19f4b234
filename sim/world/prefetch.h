// A world of many nodes outgrows the processor's cache. Asking early for what an event will touch
// lets those misses overlap.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hotfire::sim {

// Only a hint, so the range need not be valid.
template <size_t Size>
void Prefetch(const void* begin) {
  constexpr size_t kCacheLine = 64;
  for (size_t offset = 0; offset < Size; offset += kCacheLine) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its object.
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(begin) + offset));
  }
}

// The front of a coroutine frame or of an object whose size is not known.
inline void PrefetchTarget(const void* target) { Prefetch<384>(target); }

}  // namespace hotfire::sim
