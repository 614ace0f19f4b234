#include "hotfire/sim/runtime/pool.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace hotfire::sim {
namespace {

constexpr size_t kSlabSize = 256 << 10;

struct alignas(64) Slab {
  std::array<char, kSlabSize> bytes;
};

struct Arena {
  std::vector<std::unique_ptr<Slab>> slabs;
  size_t used = kSlabSize;
};

thread_local Arena arena;

}  // namespace

// Reuse would hide a use after free from AddressSanitizer.
#if defined(__SANITIZE_ADDRESS__)
const bool Pool::kBypassed = true;
#elif defined(__clang__)
const bool Pool::kBypassed = __has_feature(address_sanitizer);
#else
const bool Pool::kBypassed = false;
#endif

void* Pool::Grow(size_t size) {
  if (kBypassed) return ::operator new(size);
  size = std::max<size_t>(ClassOf(size), 1) * kStep;
  if (arena.used + size > kSlabSize) {
    arena.slabs.push_back(std::make_unique_for_overwrite<Slab>());
    arena.used = 0;
  }
  arena.used += size;
  return &arena.slabs.back()->bytes[arena.used - size];
}

}  // namespace hotfire::sim
