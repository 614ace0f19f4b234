#include "hotfire/broker/filter/value.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace hotfire::broker {
namespace {

template <typename Number>
std::optional<Number> ToNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

std::optional<SqlValue> Convert(std::string_view text, const SqlValue& like) {
  if (std::holds_alternative<bool>(like)) return IsWord(text, "TRUE");
  if (std::holds_alternative<int32_t>(like)) return ToNumber<int32_t>(text);
  if (std::holds_alternative<int64_t>(like)) return ToNumber<int64_t>(text);
  return ToDouble(text);
}

template <typename Number>
Number Widen(const SqlValue& value) {
  if (const auto* small = std::get_if<int32_t>(&value)) return *small;
  if (const auto* large = std::get_if<int64_t>(&value)) return static_cast<Number>(*large);
  return static_cast<Number>(std::get<double>(value));
}

}  // namespace

std::optional<std::strong_ordering> Compare(const SqlValue& left, const SqlValue& right) {
  if (const auto* text = std::get_if<std::string_view>(&left)) {
    const std::optional<SqlValue> converted = Convert(*text, right);
    return converted ? Compare(*converted, right) : std::nullopt;
  }
  const bool* left_truth = std::get_if<bool>(&left);
  const bool* right_truth = std::get_if<bool>(&right);
  if (const auto* text = std::get_if<std::string_view>(&right)) {
    // Apache converts text to a truth value only on the left.
    const std::optional<SqlValue> converted = Convert(*text, left);
    return converted && left_truth == nullptr ? Compare(left, *converted) : std::nullopt;
  }
  if (left_truth != nullptr && right_truth != nullptr) return *left_truth <=> *right_truth;
  if (left_truth != nullptr || right_truth != nullptr) return std::strong_ordering::less;
  if (std::holds_alternative<double>(left) || std::holds_alternative<double>(right)) {
    return std::strong_order(Widen<double>(left), Widen<double>(right));
  }
  return Widen<int64_t>(left) <=> Widen<int64_t>(right);
}

SqlValue Negate(const SqlValue& value) {
  if (const auto* small = std::get_if<int32_t>(&value)) return -*small;
  if (const auto* large = std::get_if<int64_t>(&value)) return -*large;
  if (const auto* real = std::get_if<double>(&value)) return -*real;
  return {};
}

std::optional<double> ToDouble(std::string_view text) {
  text = Trim(text);
  if (text == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (text.ends_with("Infinity")) return ToNumber<double>(text);
  if (text.find_first_of("nN") != std::string_view::npos) return std::nullopt;  // "inf", "nan".
  if (!text.empty() && text.find_last_of("dDfF") == text.size() - 1) text.remove_suffix(1);
  return ToNumber<double>(text);
}

std::string_view Trim(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

bool IsWord(std::string_view text, std::string_view upper_case_word) {
  return std::ranges::equal(text, upper_case_word, [](char letter, char upper) {
    return letter == upper || (letter >= 'a' && letter <= 'z' && letter - 'a' + 'A' == upper);
  });
}

}  // namespace hotfire::broker
