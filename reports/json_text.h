// Writes JSON straight to text. A run has millions of values, too many to hold as a tree.
//
//   json.Open().Field("name", name).Key("sizes").List(sizes).Close();
#pragma once

#include <fmt/format.h>

#include <concepts>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace hotfire::reports {

class JsonText {
 public:
  using Sink = std::function<void(std::string_view)>;

  JsonText() = default;
  // The sink gets the text in pieces as it grows, and `Take` yields the rest.
  explicit JsonText(Sink sink) : sink_(std::move(sink)) {}

  JsonText& Open() { return Begin('{'); }
  JsonText& Close() { return End('}'); }

  JsonText& Key(std::string_view key) {
    Value(key);
    text_ += ':';
    is_first_ = true;
    return *this;
  }

  // Bytes that are no UTF-8 are replaced.
  JsonText& Value(std::string_view text);
  JsonText& Value(std::same_as<bool> auto flag) { return Raw(flag ? "true" : "false"); }
  template <std::integral Number>
    requires(!std::same_as<Number, bool>)
  JsonText& Value(Number number) {
    const fmt::format_int digits(number);
    return Raw({digits.data(), digits.size()});
  }

  JsonText& Field(std::string_view key, const auto& value) { return Key(key).Value(value); }

  JsonText& Tuple(const auto&... values) {
    Begin('[');
    (Value(values), ...);
    return End(']');
  }

  // `write` adds one value for each item.
  JsonText& List(const auto& items, auto write) {
    Begin('[');
    for (const auto& item : items) write(item);
    return End(']');
  }
  JsonText& List(const auto& items) {
    return List(items, [this](const auto& item) { this->Value(item); });
  }

  // What has been written since the last call.
  std::string Take() { return std::exchange(text_, {}); }

 private:
  static constexpr size_t kPieceSize = 1 << 20;

  JsonText& Raw(std::string_view token) {
    if (text_.size() >= kPieceSize && sink_) {
      sink_(text_);
      text_.clear();
    }
    if (!std::exchange(is_first_, false)) text_ += ',';
    text_ += token;
    return *this;
  }
  JsonText& Begin(char bracket) {
    Raw({&bracket, 1});
    is_first_ = true;
    return *this;
  }
  JsonText& End(char bracket) {
    text_ += bracket;
    is_first_ = false;
    return *this;
  }

  Sink sink_;
  std::string text_;
  bool is_first_ = true;
};

}  // namespace hotfire::reports
