#include "hotfire/scenarios/observe/json_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace hotfire::scenarios {

using Json = nlohmann::json;

class JsonLine::Handler final : public Json::json_sax_t {
 public:
  Handler(JsonLine& line, size_t size) : line_(line), size_(size) {}

  bool null() override { return Value(Member::Type::kNull, "null"); }
  bool boolean(bool value) override {
    return Value(Member::Type::kBoolean, value ? "true" : "false");
  }
  bool number_integer(int64_t value) override { return Number(fmt::format_int(value)); }
  bool number_unsigned(uint64_t value) override { return Number(fmt::format_int(value)); }
  bool number_float(double /*value*/, const std::string& text) override {
    return Value(Member::Type::kNumber, text);
  }
  bool string(std::string& text) override { return Value(Member::Type::kString, text); }
  bool binary(Json::binary_t& /*value*/) override { return Misplaced(); }
  bool start_object(size_t /*size*/) override { return !std::exchange(open_, true) || Misplaced(); }
  bool end_object() override { return true; }
  bool start_array(size_t /*size*/) override { return Misplaced(); }
  bool end_array() override { return true; }

  bool key(std::string& key) override {
    constexpr size_t kMostKeys = 256;
    if (line_.Find(key) != nullptr) return Fail(fmt::format("'{}' is given twice", key));
    if (line_.count_ == kMostKeys) return Fail(fmt::format("it has over {} keys", kMostKeys));
    if (line_.count_ == line_.members_.size()) line_.members_.emplace_back();
    line_.members_[line_.count_++].key = key;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const Json::exception& error) override {
    if (position > size_ && open_) {
      status = absl::OutOfRangeError("the line is cut off: its object does not end");
      return false;
    }
    std::string_view cause = error.what();
    if (const size_t dash = cause.find(" - "); dash != cause.npos) cause.remove_prefix(dash + 3);
    return Fail(fmt::format("this is not JSON, at column {}: {:.120}", position, cause));
  }

  sim::Status status;

 private:
  bool Fail(const std::string& cause) {
    status = absl::InvalidArgumentError(cause);
    return false;
  }

  bool Misplaced() {
    if (!open_) return Fail("each line must be one JSON object");
    return Fail(fmt::format("'{}' takes no list or object", line_.members().back().key));
  }

  bool Number(const fmt::format_int& digits) {
    return Value(Member::Type::kNumber, {digits.data(), digits.size()});
  }

  bool Value(Member::Type type, std::string_view text) {
    if (!open_) return Misplaced();
    Member& member = line_.members_[line_.count_ - 1];
    member.type = type;
    member.text = text;
    return true;
  }

  JsonLine& line_;
  size_t size_;
  bool open_ = false;
};

sim::Status JsonLine::Parse(std::string_view line) {
  count_ = 0;
  // The parser would take it for the end of the text.
  if (line.find('\0') != line.npos) {
    return absl::InvalidArgumentError("it holds a zero byte: save the file as UTF-8 text");
  }
  Handler handler(*this, line.size());
  Json::sax_parse(line.data(), line.data() + line.size(), &handler);
  return handler.status;
}

const JsonLine::Member* JsonLine::Find(std::string_view key) const {
  const auto found = std::ranges::find(members(), key, &Member::key);
  return found == members().end() ? nullptr : &*found;
}

void AppendJsonString(std::string& out, std::string_view text) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).append(1, '"');
  } else {
    out += Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  }
}

}  // namespace hotfire::scenarios
