// The values of an SQL92 condition, and how Apache converts one to compare it with another.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

namespace hotfire::broker {

// NULL, which is also "unknown", comes first. A property is text, and takes the type of what it is
// compared with: neither "1.5" nor "3000000000" can be compared with the int32_t 1.
using SqlValue = std::variant<std::monostate, bool, int32_t, int64_t, double, std::string_view>;

// Neither is NULL. Two texts compare as numbers. None if a text does not convert.
std::optional<std::strong_ordering> Compare(const SqlValue& left, const SqlValue& right);

// NULL unless it is a number.
SqlValue Negate(const SqlValue& value);

// Java's Double.valueOf, for decimal numbers.
std::optional<double> ToDouble(std::string_view text);

// Java's String.trim.
std::string_view Trim(std::string_view text);

bool IsWord(std::string_view text, std::string_view upper_case_word);

}  // namespace hotfire::broker
