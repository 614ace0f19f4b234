#include "hotfire/broker/config/conf_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace hotfire::broker {
namespace {

constexpr std::string_view kBlanks = " \t\f";

void SkipBlanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
}

// Without its indent and its ending, which is LF, CR or both.
std::string_view TakeLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  SkipBlanks(line);
  return line;
}

bool Continues(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

void AppendUtf8(std::string& text, uint16_t unit) {
  if (unit < 0x80) {
    text += static_cast<char>(unit);
    return;
  }
  if (unit < 0x800) {
    text += static_cast<char>(0xc0 | unit >> 6);
  } else {
    text += static_cast<char>(0xe0 | unit >> 12);
    text += static_cast<char>(0x80 | (unit >> 6 & 0x3f));
  }
  text += static_cast<char>(0x80 | (unit & 0x3f));
}

// Empty if a \u lacks its four digits.
std::optional<std::string> Unescape(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      plain += text[at];
    } else if (text[++at] == 'u') {
      const std::string_view digits = text.substr(at + 1, 4);
      uint16_t unit = 0;
      const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr;
      if (end - digits.data() != 4) return std::nullopt;
      AppendUtf8(plain, unit);
      at += 4;
    } else {
      const size_t control = std::string_view("tnrf").find(text[at]);
      plain += control == std::string_view::npos ? text[at] : "\t\n\r\f"[control];
    }
  }
  return plain;
}

// Leaves the value in `line`.
std::string_view TakeKey(std::string_view& line) {
  size_t end = 0;
  while (end < line.size() && std::string_view("=: \t\f").find(line[end]) == line.npos) {
    end += line[end] == '\\' ? 2 : 1;
  }
  const std::string_view key = line.substr(0, end);
  line.remove_prefix(key.size());
  SkipBlanks(line);
  if (line.starts_with('=') || line.starts_with(':')) line.remove_prefix(1);
  SkipBlanks(line);
  return key;
}

std::optional<Property> ReadProperty(int number, std::string_view line) {
  std::optional<std::string> key = Unescape(TakeKey(line));
  std::optional<std::string> value = Unescape(line);
  if (!key || !value) return std::nullopt;
  return Property{number, *std::move(key), std::string(line), *std::move(value)};
}

}  // namespace

sim::StatusOr<std::vector<Property>> ReadProperties(std::string_view text) {
  std::vector<Property> properties;
  for (int number = 1; !text.empty(); ++number) {
    std::string_view part = TakeLine(text);
    if (part.empty() || part == "\\" || part[0] == '#' || part[0] == '!') continue;
    const int first = number;
    std::string whole;
    std::vector<Property> joined;
    while (Continues(part)) {
      whole += part.substr(0, part.size() - 1);
      part = TakeLine(text);
      ++number;
      if (part.find_first_of("=:") == part.npos) continue;
      if (auto alone = ReadProperty(number, part)) joined.push_back(*std::move(alone));
    }
    std::optional<Property> property = ReadProperty(first, whole.append(part));
    if (!property) {
      return absl::InvalidArgumentError(fmt::format(
          "{}: '\\u' needs four hexadecimal digits, or Apache does not start; in a path, write "
          "'\\\\' or '/'",
          first));
    }
    property->joined = std::move(joined);
    properties.push_back(*std::move(property));
  }
  return properties;
}

}  // namespace hotfire::broker
