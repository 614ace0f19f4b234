#include "hotfire/broker/protocol/json.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

namespace hotfire::broker {
namespace {

constexpr size_t kLongestInteger = 20;
constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscapedBytes = "\"\\/\b\f\n\r\t";

// Takes a byte, or a vector of them.
constexpr auto NeedsEscape(auto bytes) { return (bytes == '"') | (bytes == '\\') | (bytes < ' '); }

constexpr std::array<bool, 256> TableOf(auto test) {
  std::array<bool, 256> table{};
  for (size_t byte = 0; byte < table.size(); ++byte) table[byte] = test(byte);
  return table;
}

constexpr auto kPlain = TableOf([](size_t byte) { return NeedsEscape(byte) == 0; });
constexpr auto kBare = TableOf([](size_t byte) {
  return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') || byte == '-' ||
         byte == '+' || byte == '.' || byte == 'E';
});

// How many bytes at the front of `text` stand for themselves in a string.
[[gnu::always_inline]] inline size_t PlainLength(std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  using Chunk [[gnu::vector_size(16)]] = uint8_t;
  size_t length = 0;
  for (Chunk chunk; length + sizeof chunk <= text.size(); length += sizeof chunk) {
    std::memcpy(&chunk, &text[length], sizeof chunk);
    const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(NeedsEscape(chunk));
    if (low != 0) return length + std::countr_zero(low) / 8U;
    if (high != 0) return length + 8 + std::countr_zero(high) / 8U;
  }
  while (length < text.size() && kPlain[static_cast<uint8_t>(text[length])]) ++length;
  return length;
}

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
      out_.Append(letter < 16 ? "\\u000" : "\\u001");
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

std::string_view JsonReader::Text() {
  if (!Take('"')) {
    const std::string_view bare = Bare();
    return bare == "null" ? std::string_view() : bare;
  }
  char* const begin = at_;
  char* const stop = begin + PlainLength({begin, end_});
  if (stop == end_ || *stop != '"') return Unescaped(stop);
  at_ = stop + 1;
  return {begin, stop};
}

std::string_view JsonReader::Key() {
  const std::string_view key = Peek() == '{' ? Skip() : Text();
  if (!Take(':')) Fail();
  return key;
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
