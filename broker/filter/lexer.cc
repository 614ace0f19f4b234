#include "hotfire/broker/filter/lexer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "hotfire/broker/filter/value.h"

namespace hotfire::broker {
namespace {

using enum SqlToken::Kind;

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kNameLetters =
    "0123456789_$abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::array kKeywords = {"NOT",   "AND",  "OR", "BETWEEN",  "IN",         "TRUE",
                                  "FALSE", "NULL", "IS", "CONTAINS", "STARTSWITH", "ENDSWITH"};

size_t Skip(std::string_view text, size_t from, std::string_view letters) {
  return std::min(text.find_first_not_of(letters, from), text.size());
}

bool IsAt(std::string_view text, size_t at, std::string_view letters) {
  return at < text.size() && letters.find(text[at]) != kNone;
}

void SkipBlanks(std::string_view& rest) {
  while (true) {
    rest.remove_prefix(Skip(rest, 0, " \t\n\r\f"));
    if (rest.starts_with("--") && rest.find_first_of("\n\r") != kNone) {
      rest.remove_prefix(rest.find_first_of("\n\r"));
    } else if (rest.starts_with("/*") && rest.find("*/", 2) != kNone) {
      rest.remove_prefix(rest.find("*/", 2) + 2);
    } else {
      return;
    }
  }
}

SqlToken Number(std::string_view text) {
  const size_t whole = Skip(text, 0, kDigits);
  size_t end = IsAt(text, whole, ".") ? Skip(text, whole + 1, kDigits) : whole;
  const size_t exponent = end + (IsAt(text, end + 1, "+-") ? 2 : 1);
  if (IsAt(text, end, "eE") && IsAt(text, exponent, kDigits)) end = Skip(text, exponent, kDigits);
  if (end > whole) return {kReal, text.substr(0, end)};
  if (text[0] == '0') return {kInteger, text.substr(0, 1)};
  return {kInteger, text.substr(0, IsAt(text, end, "lL") ? end + 1 : end)};
}

SqlToken Text(std::string_view text) {
  size_t end = 0;
  while (IsAt(text, end, "'")) {  // A doubled quote carries on.
    end = text.find('\'', end + 1);
    if (end++ == kNone) return {kUnclosed, text};
  }
  return {kText, text.substr(0, end)};
}

SqlToken First(std::string_view text) {
  if (text.empty()) return {kEnd, text};
  if (IsAt(text, text[0] == '.' ? 1 : 0, kDigits)) return Number(text);
  if (text[0] == '\'') return Text(text);
  if (const std::string_view word = text.substr(0, Skip(text, 0, kNameLetters)); !word.empty()) {
    const auto is_word = [&](const char* keyword) { return IsWord(word, keyword); };
    return {std::ranges::any_of(kKeywords, is_word) ? kKeyword : kName, word};
  }
  const bool pair = text.starts_with("<>") || (IsAt(text, 0, "<>") && IsAt(text, 1, "="));
  return {kSymbol, text.substr(0, pair ? 2 : 1)};
}

}  // namespace

SqlToken TakeSqlToken(std::string_view& rest) {
  SkipBlanks(rest);
  const SqlToken token = First(rest);
  rest.remove_prefix(token.text.size());
  return token;
}

}  // namespace hotfire::broker
