#include "hotfire/reports/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cmath>
#include <utility>

namespace hotfire::reports {
namespace {

namespace utf = boost::locale::utf;

// Its code and its size in bytes. For bytes that are not UTF-8, or that stand for what is no
// character and so is barred from XML, the first of them and zero.
std::pair<uint32_t, size_t> FirstCharacter(std::string_view text) {
  const char* next = text.data();
  const utf::code_point code = utf::utf_traits<char>::decode(next, text.data() + text.size());
  if (code == utf::illegal || code == utf::incomplete || (code | 1) == 0xffff) {
    return {static_cast<uint8_t>(text[0]), 0};
  }
  return {code, next - text.data()};
}

std::string ShellWord(const std::string& word) {
  if (Printable(word) != word) {
    // Only this form of quotes can spell out such bytes, and so keep the command to one safe line.
    std::string spelt = "$'";
    for (const char letter : word) {
      const bool plain = absl::ascii_isprint(letter) && letter != '\\' && letter != '\'';
      spelt +=
          plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<uint8_t>(letter));
    }
    return spelt + "'";
  }
  const bool plain = !word.empty() && std::ranges::all_of(word, [](char letter) {
    return absl::ascii_isalnum(letter) ||
           std::string_view("-_./+:,@").find(letter) != std::string_view::npos;
  });
  return plain ? word : "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  while (!text.empty()) {
    const auto [code, size] = FirstCharacter(text);
    if (size == 0 || code < 0x20 || (code >= 0x7f && code <= 0x9f)) {
      printable += fmt::format("\\x{:02x}", code);
    } else {
      printable += text.substr(0, size);
    }
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return printable;
}

std::string ShellCommand(std::span<const std::string> words) {
  return absl::StrJoin(
      words, " ", [](std::string* line, const std::string& word) { *line += ShellWord(word); });
}

std::string Hex(uint64_t digest) { return fmt::format("{:016x}", digest); }

std::string Grouped(uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", Grouped(number / 1000), number % 1000);
}

std::string Counted(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", Grouped(number), noun, number == 1 ? "" : "s");
}

std::string RoughTime(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.0f}ms", seconds * 1000);
  if (seconds < 59.95) return fmt::format("{:.1f}s", seconds);
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace hotfire::reports
