#include "hotfire/scenarios/plan/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>

namespace hotfire::scenarios {
namespace {

namespace utf = boost::locale::utf;

constexpr auto kSpaces =
    std::to_array<std::string_view>({" ", "\t", "\r", "\n", "\u00a0", "\u202f", "\u3000"});

// Removes the first code point. A byte that starts none is removed alone, as utf::illegal.
utf::code_point TakeCodePoint(std::string_view& text) {
  const char* next = text.data();
  const utf::code_point point = utf::utf_traits<char>::decode(next, text.data() + text.size());
  const bool valid = point != utf::illegal && point != utf::incomplete;
  text.remove_prefix(valid ? next - text.data() : 1);
  return valid ? point : utf::illegal;
}

bool IsInvisible(utf::code_point point) {
  return point < 0x20 || (point >= 0x7f && point <= 0xa0) || (point >= 0x2000 && point <= 0x200f) ||
         (point >= 0x2028 && point <= 0x202f) || point == 0x3000 || point == 0xfeff;
}

}  // namespace

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    if (TakeCodePoint(text) == utf::illegal) return false;
  }
  return true;
}

std::string_view Trim(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string Fold(std::string_view text) {
  std::string folded(text);
  for (char& letter : folded) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    if (letter == '_') letter = '-';
  }
  return folded;
}

std::vector<std::string_view> Words(std::string_view list) {
  std::vector<std::string_view> words;
  while (!list.empty()) {
    words.push_back(list.substr(0, list.find(' ')));
    list.remove_prefix(std::min(words.back().size() + 1, list.size()));
  }
  return words;
}

bool FitsName(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || std::string_view("%_-|").find(letter) < 4;
}

std::string Escape(std::string_view text, size_t longest) {
  std::string shown;
  while (!text.empty() && shown.size() < longest) {
    const std::string_view before = text;
    const utf::code_point point = TakeCodePoint(text);
    if (point == utf::illegal) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(before[0]));
    } else if (IsInvisible(point)) {
      shown += fmt::format("\\u{:04x}", point);
    } else {
      shown += before.substr(0, before.size() - text.size());
    }
  }
  return text.empty() ? shown : shown + "...";
}

std::string Quote(std::string_view text) { return fmt::format("'{}'", Escape(text, 80)); }

}  // namespace hotfire::scenarios
