#include "hotfire/sim/runtime/pool.h"

#include <algorithm>
#include <memory>
#include <vector>

namespace hotfire::sim {
namespace {

// As large and as aligned as a huge page. Only the part that is used takes memory.
constexpr size_t kSlabSize = 2 << 20;

struct alignas(kSlabSize) Slab {
  std::array<char, kSlabSize> bytes;
};

struct Arena {
  std::vector<std::unique_ptr<Slab>> slabs;
  size_t used = kSlabSize;
  void (*prepare)(void* slab, size_t size) = nullptr;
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

void Pool::PrepareSlabsWith(void (*prepare)(void* slab, size_t size)) { arena.prepare = prepare; }

void* Pool::Grow(size_t size) {
  if (kBypassed) return ::operator new(size);
  size = std::max<size_t>(ClassOf(size), 1) * kStep;
  if (arena.used + size > kSlabSize) {
    arena.slabs.push_back(std::make_unique_for_overwrite<Slab>());
    if (arena.prepare != nullptr) arena.prepare(arena.slabs.back().get(), kSlabSize);
    arena.used = 0;
  }
  arena.used += size;
  return &arena.slabs.back()->bytes[arena.used - size];
}

}  // namespace hotfire::sim
