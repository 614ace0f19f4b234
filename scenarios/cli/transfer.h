// Values as bytes, for the same build of the program to read back: from a worker or a checkpoint.
#pragma once

#include <boost/pfr/core.hpp>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "hotfire/sim/runtime/assert.h"

namespace hotfire::cli {

// Values travel as they lie in memory, so none may hold a pointer or a view. This serves both ways:
// `bytes(address, size)` copies out of that memory or into it.
template <typename Bytes, typename Value>
void Transfer(const Bytes& bytes, Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    bytes(&value, sizeof(value));
  } else if constexpr (std::is_aggregate_v<Value>) {
    boost::pfr::for_each_field(value, [&](auto& field) { Transfer(bytes, field); });
  } else {
    size_t size = value.size();
    Transfer(bytes, size);
    if constexpr (!std::is_const_v<Value>) value.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
      if (size > 0) bytes(value.data(), size * sizeof(value[0]));
    } else {
      for (auto& element : value) Transfer(bytes, element);
    }
  }
}

template <typename Value>
std::string Encode(const Value& value) {
  std::string bytes;
  Transfer(
      [&](const void* from, size_t size) { bytes.append(static_cast<const char*>(from), size); },
      value);
  return bytes;
}

template <typename Value>
Value Decode(std::string_view bytes) {
  Value value;
  Transfer(
      [&](void* to, size_t size) {
        HOTFIRE_ASSERT(size <= bytes.size());
        std::memcpy(to, bytes.data(), size);
        bytes.remove_prefix(size);
      },
      value);
  HOTFIRE_ASSERT(bytes.empty());
  return value;
}

}  // namespace hotfire::cli
