// An IPv4 address and a port.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hotfire::sim {

inline constexpr uint32_t kLoopback = 0x7f000001;

struct Address {
  // Reads "10.0.0.1:9876".
  static std::optional<Address> Parse(std::string_view text);
  auto operator<=>(const Address&) const = default;

  uint32_t ip = 0;  // In host byte order.
  uint16_t port = 0;
};

std::string ToString(Address address);
std::string IpToString(uint32_t ip);

}  // namespace hotfire::sim
