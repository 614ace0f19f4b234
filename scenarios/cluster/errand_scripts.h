// The requests of each errand, as Apache's tools spell them, and what each must be answered.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace hotfire::scenarios {

// In its texts, $NAME stands for one of the errand's values, or for that field of an earlier reply.
struct ErrandLine {
  enum class To : uint8_t { kMaster, kNameserver, kController };

  // In place of a response code. The settings or the moment may rule out the first, and the errand
  // then ends. No fault makes it right to grant the last.
  static constexpr int32_t kMaySucceed = -1;
  static constexpr int32_t kAnyAnswer = -2;
  static constexpr int32_t kRefusal = -3;

  int32_t request = 0;
  std::string_view fields;  // "key=value&key=value"
  std::string_view body;
  int32_t response = 0;
  std::string_view shows;  // Text of the reply's body, or one of its fields as "&key=value&".
  To to = To::kMaster;
};

// `name` must be one of kErrands.
std::span<const ErrandLine> ScriptOf(std::string_view name);

// The errand that deletes its topic names it so, and then a number.
inline constexpr std::string_view kDeletedTopicPrefix = "hotfire-errand-topic-life-";

}  // namespace hotfire::scenarios
