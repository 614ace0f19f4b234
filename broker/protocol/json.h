// JSON in the dialect of fastjson, which RocketMQ speaks and no JSON library reads: a key may be a
// bare integer or a whole object. Both classes stream, and neither allocates.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "hotfire/sim/runtime/buffer.h"

namespace hotfire::broker {

// The whole of `text` as a decimal integer.
std::optional<int64_t> ParseInteger(std::string_view text);

// Puts in the commas: json.Begin('{').Key("a").Integer(1).End('}').
class JsonWriter {
 public:
  explicit JsonWriter(sim::Buffer& out) : out_(out) {}

  JsonWriter& Begin(char bracket);
  JsonWriter& End(char bracket);
  JsonWriter& Key(std::string_view key);
  // For a key of our own, which needs no escapes.
  JsonWriter& PlainKey(std::string_view key) {
    const size_t comma = std::exchange(after_value_, false) ? 1 : 0;
    char* to = out_.Extend(comma + key.size() + 3).data();
    *to = ',';
    to[comma] = '"';
    to = std::copy(key.begin(), key.end(), to + comma + 1);
    to[0] = '"';
    to[1] = ':';
    return *this;
  }
  JsonWriter& BareKey(int64_t key);
  // Makes a key of the value just written.
  JsonWriter& Colon();
  JsonWriter& String(std::string_view text);
  JsonWriter& Integer(int64_t number);
  JsonWriter& Boolean(bool truth);

 private:
  JsonWriter& Token(std::string_view token);

  sim::Buffer& out_;
  bool after_value_ = false;
};

// Unescapes strings in place, and returns views of them. After a mistake it yields empty values.
class JsonReader {
 public:
  explicit JsonReader(std::span<char> text) : at_(text.data()), end_(text.data() + text.size()) {}

  // Calls member(key) for each. A value that it leaves unread is skipped.
  template <typename Member>
  void Object(Member member) {
    Sequence('{', '}', [&] {
      const std::string_view key = Key();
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
  std::string_view Text();
  int64_t Integer() { return AsInteger(Text()); }
  int64_t AsInteger(std::string_view text);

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

  char Peek() {
    if (at_ != end_ && *at_ > ' ') return *at_;
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\t' || *at_ == '\r')) ++at_;
    return at_ == end_ ? '\0' : *at_;
  }
  bool Take(char wanted) {
    if (Peek() != wanted) return false;
    ++at_;
    return true;
  }
  void Fail() {
    ok_ = false;
    at_ = end_;
  }

  std::string_view Key();
  std::string_view Bare();
  std::string_view Quoted();
  char* Unescape(char* to);
  uint32_t CodeUnit();
  void Skip();

  char* at_;
  char* end_;
  bool ok_ = true;
};

}  // namespace hotfire::broker
