// One line of JSON Lines that holds a flat object.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/runtime/status.h"

namespace hotfire::scenarios {

class JsonLine {
 public:
  struct Member {
    enum class Type { kNull, kBoolean, kNumber, kString };

    std::string key;
    Type type = Type::kNull;
    std::string text;  // A string's content, or else the value as it was written.
  };

  // Replaces the members. Fails with kOutOfRange if the line ends before its object does.
  sim::Status Parse(std::string_view line);

  std::span<const Member> members() const { return {members_.data(), count_}; }
  const Member* Find(std::string_view key) const;

 private:
  class Handler;

  std::vector<Member> members_;  // Those beyond `count_` keep their memory for the next line.
  size_t count_ = 0;
};

// Appends `text` as a JSON string. Bytes that are not UTF-8 are replaced.
void AppendJsonString(std::string& out, std::string_view text);

}  // namespace hotfire::scenarios
