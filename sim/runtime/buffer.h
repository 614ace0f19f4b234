// A growable run of bytes from the pool. Unlike std::string it never fills what it is about to
// overwrite, and a move never changes where its bytes are.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "hotfire/sim/runtime/assert.h"
#include "hotfire/sim/runtime/pool.h"

namespace hotfire::sim {

class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::string_view bytes) { Append(bytes); }
  Buffer(Buffer&& other) noexcept { Swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer taken(std::move(other));
    Swap(taken);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) Pool::Free(data_, capacity_);
  }

  char* data() { return data_; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {data_, size_}; }

  // Makes room for `count` more bytes.
  void Reserve(size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      Grow(size_ + count);
  }

  // Adds `count` bytes for the caller to fill.
  std::span<char> Extend(size_t count) {
    Reserve(count);
    size_ += count;
    return {data_ + size_ - count, count};
  }

  // `bytes` lie outside this buffer.
  void Append(std::string_view bytes) {
    if (!bytes.empty()) std::memcpy(Extend(bytes.size()).data(), bytes.data(), bytes.size());
  }
  void Append(char byte) { Extend(1)[0] = byte; }

  void Truncate(size_t size) {
    HOTFIRE_ASSERT(size <= size_);
    size_ = size;
  }
  void Clear() { size_ = 0; }

  void DropFront(size_t count) {
    HOTFIRE_ASSERT(count <= size_);
    size_ -= count;
    if (size_ > 0) std::memmove(data_, data_ + count, size_);
  }

 private:
  void Swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  [[gnu::noinline]] void Grow(size_t needed) {
    Buffer larger;
    larger.capacity_ = std::bit_ceil(std::max<size_t>(needed, 256));
    larger.data_ = static_cast<char*>(Pool::Allocate(larger.capacity_));
    larger.size_ = size_;
    if (size_ > 0) std::memcpy(larger.data_, data_, size_);
    Swap(larger);
  }

  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace hotfire::sim
