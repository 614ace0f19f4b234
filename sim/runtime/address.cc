#include "hotfire/sim/runtime/address.h"

#include <fmt/compile.h>

#include <charconv>

namespace hotfire::sim {

std::optional<Address> Address::Parse(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  Address address;
  for (const char separator : std::string_view("...:")) {
    uint8_t octet = 0;
    const auto [next, error] = std::from_chars(at, end, octet);
    if (error != std::errc() || next == end || *next != separator) return std::nullopt;
    address.ip = address.ip << 8 | octet;
    at = next + 1;
  }
  const auto [next, error] = std::from_chars(at, end, address.port);
  if (error != std::errc() || next != end) return std::nullopt;
  return address;
}

std::string IpToString(uint32_t ip) {
  return fmt::format(FMT_COMPILE("{}.{}.{}.{}"), ip >> 24, (ip >> 16) & 255, (ip >> 8) & 255,
                     ip & 255);
}

std::string ToString(Address address) {
  return fmt::format(FMT_COMPILE("{}:{}"), IpToString(address.ip), address.port);
}

}  // namespace hotfire::sim
