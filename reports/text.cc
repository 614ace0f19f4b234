#include "hotfire/reports/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace hotfire::reports {
namespace {

std::string ShellWord(const std::string& word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](char letter) {
    return absl::ascii_isalnum(letter) ||
           std::string_view("-_./+:,@").find(letter) != std::string_view::npos;
  });
  return plain ? word : "'" + absl::StrReplaceAll(word, {{"'", R"('\'')"}}) + "'";
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  for (size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<uint8_t>(text[index]);
    // U+0080 to U+009F are control characters too, which UTF-8 writes as C2 80 to C2 9F.
    if (byte == 0xc2 && index + 1 < text.size() && (text[index + 1] & 0xe0) == 0x80) {
      printable += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[++index]));
    } else if (absl::ascii_iscntrl(byte)) {
      printable += fmt::format("\\x{:02x}", byte);
    } else {
      printable += text[index];
    }
  }
  return printable;
}

std::string ShellCommand(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + ShellWord(word);
  return line;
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
