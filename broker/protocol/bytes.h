// Big-endian integers in and out of byte strings, as RocketMQ's wire and store formats hold them.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "hotfire/sim/runtime/buffer.h"

namespace hotfire::broker {

template <typename Integer>
constexpr Integer SwapToBigEndian(Integer value) {
  static_assert(std::endian::native == std::endian::little);
  const auto bits = static_cast<std::make_unsigned_t<Integer>>(value);
  return static_cast<Integer>(__builtin_bswap64(bits) >> (64 - 8 * sizeof(Integer)));
}

template <typename Integer>
Integer LoadInteger(const char* from) {
  Integer value;
  std::memcpy(&value, from, sizeof value);
  return SwapToBigEndian(value);
}

// The width is always spelt out at the call: StoreInteger<int32_t>(to, size).
template <typename Integer, typename Value>
void StoreInteger(char* to, Value value) {
  const Integer swapped = SwapToBigEndian(static_cast<Integer>(value));
  std::memcpy(to, &swapped, sizeof swapped);
}

template <typename Integer, typename Value>
void AppendInteger(sim::Buffer& out, Value value) {
  StoreInteger<Integer>(out.Extend(sizeof(Integer)).data(), value);
}

// Reading past the end yields zeros and empty strings, and clears ok().
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool empty() const { return rest_.empty(); }

  std::string_view Bytes(size_t count) {
    if (count > rest_.size()) {
      ok_ = false;
      return rest_ = {};
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <typename Integer>
  Integer Read() {
    const std::string_view bytes = Bytes(sizeof(Integer));
    return bytes.empty() ? 0 : LoadInteger<Integer>(&bytes[0]);
  }

  // A length of this width, then that many bytes.
  template <typename Length>
  std::string_view Counted() {
    return Bytes(Read<Length>());
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace hotfire::broker
