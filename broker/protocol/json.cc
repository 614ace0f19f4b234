#include "hotfire/broker/protocol/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace hotfire::broker {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscapedBytes = "\"\\/\b\f\n\r\t";

char* WriteUtf8(char* to, uint32_t point) {
  const int following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  const uint32_t lead = following == 0 ? 0 : 0xff80U >> following;
  *to++ = static_cast<char>(lead | point >> (6 * following));
  for (int left = following - 1; left >= 0; --left) {
    *to++ = static_cast<char>(0x80 | (point >> (6 * left) & 0x3f));
  }
  return to;
}

}  // namespace

std::optional<int64_t> ParseInteger(std::string_view text) {
  int64_t number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return number;
}

JsonWriter& JsonWriter::Token(std::string_view token) {
  if (std::exchange(after_value_, true)) out_.Append(',');
  out_.Append(token);
  return *this;
}

JsonWriter& JsonWriter::Begin(char bracket) {
  if (std::exchange(after_value_, false)) out_.Append(',');
  out_.Append(bracket);
  return *this;
}

JsonWriter& JsonWriter::End(char bracket) {
  out_.Append(bracket);
  after_value_ = true;
  return *this;
}

JsonWriter& JsonWriter::Key(std::string_view key) { return String(key).Colon(); }

JsonWriter& JsonWriter::BareKey(int64_t key) { return Integer(key).Colon(); }

JsonWriter& JsonWriter::Colon() {
  out_.Append(':');
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::String(std::string_view text) {
  char* to = out_.Extend(6 * text.size() + 3).data();
  if (std::exchange(after_value_, true)) *to++ = ',';
  *to++ = '"';
  for (const char letter : text) {
    if (static_cast<uint8_t>(letter) < 0x20) {
      to = std::copy_n("\\u00", 4, to);
      *to++ = static_cast<char>('0' + letter / 16);
      *to++ = "0123456789ABCDEF"[letter % 16];
      continue;
    }
    if (letter == '"' || letter == '\\') *to++ = '\\';
    *to++ = letter;
  }
  *to++ = '"';
  out_.Truncate(to - out_.data());
  return *this;
}

JsonWriter& JsonWriter::Integer(int64_t number) {
  const fmt::format_int digits(number);
  return Token({digits.data(), digits.size()});
}

JsonWriter& JsonWriter::Boolean(bool truth) { return Token(truth ? "true" : "false"); }

std::string_view JsonReader::Text() {
  if (Take('"')) return Quoted();
  const std::string_view bare = Bare();
  return bare == "null" ? std::string_view() : bare;
}

int64_t JsonReader::AsInteger(std::string_view text) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (!number) Fail();
  return number.value_or(0);
}

std::string_view JsonReader::Key() {
  std::string_view key;
  if (Peek() == '{') {
    const char* begin = at_;
    Skip();
    key = {begin, at_};
  } else {
    key = Text();
  }
  if (!Take(':')) Fail();
  return key;
}

std::string_view JsonReader::Bare() {
  const char* begin = at_;
  at_ = std::find_if_not(at_, end_, [](char letter) {
    return (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') || letter == '-' ||
           letter == '+' || letter == '.' || letter == 'E';
  });
  const std::string_view bare(begin, at_);
  if (bare.empty()) Fail();
  return bare;
}

std::string_view JsonReader::Quoted() {
  const char* begin = at_;
  char* to = at_;
  while (to != end_ && *to != '"' && *to != '\\') ++to;
  for (at_ = to; at_ != end_;) {
    const char letter = *at_++;
    if (letter == '"') return {begin, to};
    if (letter == '\\') {
      to = Unescape(to);
    } else {
      *to++ = letter;
    }
  }
  Fail();
  return {};
}

char* JsonReader::Unescape(char* to) {
  const char letter = at_ == end_ ? '\0' : *at_++;
  if (letter == 'u') {
    uint32_t point = CodeUnit();
    if (point >> 10 == 0xd800 >> 10 && std::string_view(at_, end_).starts_with("\\u")) {
      at_ += 2;
      point = 0x10000 + ((point & 0x3ff) << 10 | (CodeUnit() & 0x3ff));
    }
    return ok_ ? WriteUtf8(to, point) : to;
  }
  if (const size_t index = kEscapeLetters.find(letter); index != std::string_view::npos) {
    *to++ = kEscapedBytes[index];
  } else {
    Fail();
  }
  return to;
}

uint32_t JsonReader::CodeUnit() {
  uint32_t unit = 0;
  if (end_ - at_ >= 4 && std::from_chars(at_, at_ + 4, unit, 16).ptr == at_ + 4) {
    at_ += 4;
  } else {
    Fail();
  }
  return unit;
}

// Counts brackets rather than recursing, so that no nesting can overflow the stack.
void JsonReader::Skip() {
  size_t depth = 0;
  do {
    if (Take('{') || Take('[')) {
      ++depth;
    } else if (depth > 0 && (Take('}') || Take(']'))) {
      --depth;
    } else if (depth == 0 || !(Take(',') || Take(':'))) {
      Text();
    }
  } while (depth > 0 && ok_);
}

}  // namespace hotfire::broker
