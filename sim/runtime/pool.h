// Free lists for the short-lived blocks of a run: coroutine frames, buffers and disk pages.
// The lists hold only memory, so nothing that one run leaves in them can steer the next.
#pragma once

#include <array>
#include <cstddef>
#include <new>

namespace hotfire::sim {

class Pool {
 public:
  static constexpr size_t kLargest = 8192;  // Larger blocks come from the heap.

  static void* Allocate(size_t size) {
    if (size > kLargest) [[unlikely]]
      return ::operator new(size);
    Block*& head = free_[ClassOf(size)];
    if (head == nullptr) return Grow(size);
    Block* block = head;
    head = block->next;
    __builtin_prefetch(head, 1);  // After a burst, the rest of the list has left the cache.
    return block;
  }

  // `size` is the one that was allocated.
  static void Free(void* memory, size_t size) noexcept {
    if (size > kLargest || kBypassed) [[unlikely]]
      return ::operator delete(memory);
    Block*& head = free_[ClassOf(size)];
    head = new (memory) Block{head};
  }

  // Has `prepare` see each slab that this thread takes from now on, before it is touched.
  static void PrepareSlabsWith(void (*prepare)(void* slab, size_t size));

 private:
  struct Block {
    Block* next;
  };

  static constexpr size_t kStep = 64;
  // Settled when the library is built, so that code built with other flags still agrees with it.
  static const bool kBypassed;

  static constexpr size_t ClassOf(size_t size) { return (size + kStep - 1) / kStep; }
  [[gnu::cold]] static void* Grow(size_t size);

  static inline constinit thread_local std::array<Block*, kLargest / kStep + 1> free_{};
};

// Inherit from this to have `new` draw on the pool.
struct Pooled {
  static void* operator new(size_t size) { return Pool::Allocate(size); }
  static void operator delete(void* memory, size_t size) noexcept { Pool::Free(memory, size); }
};

// Has a standard container draw on the pool.
template <typename T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <typename U>
  explicit(false) PoolAllocator(const PoolAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(Pool::Allocate(count * kSize)); }
  void deallocate(T* memory, size_t count) {
    Pool::Free(static_cast<void*>(memory), count * kSize);
  }
  bool operator==(const PoolAllocator&) const = default;

 private:
  static constexpr size_t kSize = sizeof(std::array<T, 1>);
};

}  // namespace hotfire::sim
