#include "hotfire/broker/protocol/json.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

namespace hotfire::broker {
namespace {

constexpr size_t kLongestInteger = 20;
constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscapedBytes = "\"\\/\b\f\n\r\t";

constexpr auto kBare = [] {
  std::array<bool, 256> table{};
  for (const char letter : std::string_view("0123456789abcdefghijklmnopqrstuvwxyz-+.E")) {
    table[static_cast<uint8_t>(letter)] = true;
  }
  return table;
}();

void Quote(char* to, std::string_view plain) {
  to[0] = to[plain.size() + 1] = '"';
  std::copy_n(plain.data(), plain.size(), to + 1);
}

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

JsonWriter& JsonWriter::Key(std::string_view key) { return String(key).Colon(); }

JsonWriter& JsonWriter::PlainKey(std::string_view key) {
  char* to = Separate(key.size() + 3, false);
  to[key.size() + 2] = ':';
  Quote(to, key);
  return *this;
}

JsonWriter& JsonWriter::BareKey(int64_t key) { return Integer(key).Colon(); }

JsonWriter& JsonWriter::Colon() {
  out_.Append(':');
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::String(std::string_view text) {
  size_t plain = PlainLength(text);
  Quote(Separate(plain + 2, true), text.substr(0, plain));
  while (plain < text.size()) {
    const char letter = text[plain];
    text.remove_prefix(plain + 1);
    out_.Truncate(out_.size() - 1);  // The string goes on after all.
    if (letter == '"' || letter == '\\') {
      out_.Append('\\');
      out_.Append(letter);
    } else {
      out_.Append("\\u00");
      out_.Append("01"[letter / 16]);
      out_.Append("0123456789ABCDEF"[letter % 16]);
    }
    plain = PlainLength(text);
    out_.Append(text.substr(0, plain));
    out_.Append('"');
  }
  return *this;
}

JsonWriter& JsonWriter::Integer(int64_t number) {
  char* to = Separate(kLongestInteger, true);
  out_.Truncate(std::to_chars(to, to + kLongestInteger, number).ptr - out_.data());
  return *this;
}

JsonWriter& JsonWriter::QuotedInteger(int64_t number) {
  Separate(1, false)[0] = '"';
  return Integer(number).End('"');
}

JsonWriter& JsonWriter::Boolean(bool truth) {
  const std::string_view word = truth ? "true" : "false";
  std::ranges::copy(word, Separate(word.size(), true));
  return *this;
}

char JsonReader::PeekPastSpaces() {
  while (at_ != end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\t' || *at_ == '\r')) ++at_;
  return at_ == end_ ? '\0' : *at_;
}

int64_t JsonReader::AsInteger(std::string_view text) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (!number) Fail();
  return number.value_or(0);
}

std::string_view JsonReader::Bare() {
  const char* begin = at_;
  char* stop = at_;
  while (stop != end_ && kBare[static_cast<uint8_t>(*stop)]) ++stop;
  at_ = stop;
  const std::string_view bare(begin, at_);
  if (bare.empty()) Fail();
  return bare;
}

[[gnu::noinline]] std::string_view JsonReader::Unescaped(char* to) {
  const char* begin = at_;
  for (at_ = to; at_ != end_;) {
    const char letter = *at_++;
    if (letter == '"') return {begin, to};
    if (letter == '\\') {
      to = Unescape(to);
    } else {
      *to++ = letter;
    }
    const size_t plain = PlainLength({at_, end_});
    std::memmove(to, at_, plain);
    to += plain;
    at_ += plain;
  }
  Fail();
  return {};
}

char* JsonReader::Unescape(char* to) {
  // Bytes 1 and 2 follow each name and value of a message's properties.
  if (end_ - at_ > 4 && std::memcmp(at_, "u000", 4) == 0 && (at_[4] == '1' || at_[4] == '2')) {
    *to++ = static_cast<char>(at_[4] - '0');
    at_ += 5;
    return to;
  }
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
std::string_view JsonReader::Skip() {
  const char* begin = at_;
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
  return {begin, at_};
}

}  // namespace hotfire::broker
