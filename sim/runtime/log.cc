#include "hotfire/sim/runtime/log.h"

#include <fmt/format.h>

#include <algorithm>

namespace hotfire::sim {

std::string ToString(const LogRecord& record) {
  const int64_t micros = record.at.count();
  std::string line = fmt::format("{:5}.{:06} {} {}", micros / 1'000'000, micros % 1'000'000,
                                 record.node, record.event);
  for (const auto& [key, value] : record.fields) {
    const bool plain = !value.empty() && std::ranges::all_of(value, [](char letter) {
      return letter > ' ' && letter <= '~' && letter != '"';
    });
    (line += ' ').append(key) += '=';
    if (plain) {
      line += value;
    } else {
      line += fmt::format("{:?}", value);
    }
  }
  return line;
}

}  // namespace hotfire::sim
