// JSON in the dialect of fastjson, which RocketMQ speaks and no JSON library reads: a key may be a
// bare integer or a whole object. Both classes stream, and neither allocates.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "hotfire/sim/runtime/buffer.h"

namespace hotfire::broker {

// The whole of `text` as a decimal integer.
inline std::optional<int64_t> ParseInteger(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  uint64_t magnitude = 0;
  for (const char letter : text) {
    const auto digit = static_cast<uint8_t>(letter - '0');
    if (digit > 9 || magnitude > INT64_MAX / 10) return std::nullopt;
    magnitude = magnitude * 10 + digit;
  }
  if (text.empty() || magnitude > uint64_t{INT64_MAX} + (negative ? 1 : 0)) return std::nullopt;
  return static_cast<int64_t>(negative ? -magnitude : magnitude);
}

// How many bytes at the front of `text` stand for themselves in a string.
[[gnu::always_inline]] inline size_t PlainLength(std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  using Chunk [[gnu::vector_size(16)]] = uint8_t;
  const auto needs_escape = [](auto bytes) {
    return (bytes == '"') | (bytes == '\\') | (bytes < ' ');
  };
  size_t length = 0;
  for (Chunk chunk; length + sizeof chunk <= text.size(); length += sizeof chunk) {
    std::memcpy(&chunk, &text[length], sizeof chunk);
    const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(needs_escape(chunk));
    if (low != 0) return length + std::countr_zero(low) / 8U;
    if (high != 0) return length + 8 + std::countr_zero(high) / 8U;
  }
  while (length < text.size() && needs_escape(static_cast<uint8_t>(text[length])) == 0) ++length;
  return length;
}

// Puts in the commas: json.Begin('{').Key("a").Integer(1).End('}').
class JsonWriter {
 public:
  explicit JsonWriter(sim::Buffer& out) : out_(out) {}

  JsonWriter& Begin(char bracket) {
    Separate(1, false)[0] = bracket;
    return *this;
  }
  JsonWriter& End(char bracket) {
    out_.Append(bracket);
    after_value_ = true;
    return *this;
  }
  JsonWriter& Key(std::string_view key);
  // For a key of our own, which needs no escapes.
  JsonWriter& PlainKey(std::string_view key);
  // Constant JSON, commas included, up to where a value or a first key belongs.
  JsonWriter& Verbatim(std::string_view json) {
    out_.Append(json);
    after_value_ = false;
    return *this;
  }
  JsonWriter& BareKey(int64_t key);
  // Makes a key of the value just written.
  JsonWriter& Colon();
  JsonWriter& String(std::string_view text);
  JsonWriter& Integer(int64_t number);
  // Its digits, as a string.
  JsonWriter& QuotedInteger(int64_t number);
  JsonWriter& Boolean(bool truth);

 private:
  // Writes any comma that is due, and yields `size` bytes after it for the caller to fill.
  char* Separate(size_t size, bool is_value) {
    const size_t comma = std::exchange(after_value_, is_value) ? 1 : 0;
    char* to = out_.Extend(comma + size).data();
    *to = ',';
    return to + comma;
  }

  sim::Buffer& out_;
  bool after_value_ = false;
};

// Unescapes strings in place, and returns views of them. After a mistake it yields empty values.
class JsonReader {
 public:
  explicit JsonReader(std::span<char> text) : at_(text.data()), end_(text.data() + text.size()) {}

  // Calls member(key) for each. A value that it leaves unread is skipped. The `usual` keys are
  // string literals, which are read faster than others.
  template <typename Member>
  void Object(Member member, const auto&... usual) {
    Sequence('{', '}', [&] {
      std::string_view key;
      if (!(TakePlainKey(key = usual) || ...)) key = Key();  // NOLINT(*-assignment-in-if-*)
      const char* value = at_;
      if (ok_) member(key);
      if (at_ == value) Skip();
    });
  }

  // For an object whose keys are objects. Calls key() and then value(), which must read them.
  template <typename ReadKey, typename ReadValue>
  void Pairs(ReadKey key, ReadValue value) {
    Sequence('{', '}', [&] {
      key();
      if (!Take(':')) Fail();
      value();
    });
  }

  // Calls item(), which must read it, for each.
  template <typename Item>
  void Array(Item item) {
    Sequence('[', ']', item);
  }

  // A string, or the text of a number or a boolean. Null reads as empty.
  std::string_view Text() {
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
  int64_t Integer() { return AsInteger(Text()); }
  int64_t AsInteger(std::string_view text);

  // These take what is next only if it is as given. The key has no spaces or escapes.
  [[gnu::always_inline]] bool TakePlainKey(std::string_view key) {
    const std::string_view rest(at_, end_);
    if (rest.size() < key.size() + 3 || rest.substr(1, key.size()) != key || rest[0] != '"' ||
        rest.substr(key.size() + 1, 2) != "\":") {
      return false;
    }
    at_ += key.size() + 3;
    return true;
  }
  bool Take(char wanted) {
    if (Peek() != wanted) return false;
    ++at_;
    return true;
  }

  // Whether all of the text was read, and was well formed.
  bool Finish() { return Peek() == '\0' && at_ == end_ && ok_; }

 private:
  template <typename Element>
  void Sequence(char open, char close, Element element) {
    if (!Take(open)) {
      if (Bare() != "null") Fail();
      return;
    }
    if (Take(close)) return;
    do element();
    while (Take(','));
    if (!Take(close)) Fail();
  }

  char Peek() { return at_ != end_ && *at_ > ' ' ? *at_ : PeekPastSpaces(); }
  [[gnu::cold]] void Fail() {
    ok_ = false;
    at_ = end_;
  }

  [[gnu::cold]] char PeekPastSpaces();
  std::string_view Key() {
    const std::string_view key = Peek() == '{' ? Skip() : Text();
    if (!Take(':')) Fail();
    return key;
  }
  std::string_view Bare();
  // The rest of a string that is plain as far as `to`.
  std::string_view Unescaped(char* to);
  char* Unescape(char* to);
  uint32_t CodeUnit();
  // Yields the text of the value.
  std::string_view Skip();

  char* at_;
  char* end_;
  bool ok_ = true;
};

}  // namespace hotfire::broker
