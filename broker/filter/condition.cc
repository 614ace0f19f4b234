#include "hotfire/broker/filter/condition.h"

#include <algorithm>

#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {
namespace {

using enum Condition::Operation;

constexpr SqlValue kNull;

}  // namespace

bool Condition::Holds(std::string_view properties) const {
  return Evaluate(root_, properties) == SqlValue(true);
}

Condition::Result Condition::Evaluate(size_t index, std::string_view properties) const {
  const Node& node = nodes_[index];
  if (node.operation == kConstant) return node.value;
  if (node.operation == kText) return std::string_view(node.text);
  if (node.operation == kProperty) {
    const std::string_view text = property::Find(properties, node.text);
    return text.empty() ? kNull : text;
  }
  if (node.operation == kAnd || node.operation == kOr) return Combine(node, properties);
  const Result first = Evaluate(node.operands[0], properties);
  if (!first) return first;
  if (node.operation >= kIn) return Search(node, *first);
  if (node.operation >= kEqual) return Relate(node, *first, properties);
  if (node.operation == kNegate) return Negate(*first);
  if (*first == kNull) return kNull;
  return *first == SqlValue(node.operation == kAsTruth);
}

Condition::Result Condition::Combine(const Node& node, std::string_view properties) const {
  const bool decisive = node.operation == kOr;
  SqlValue otherwise = !decisive;
  for (const size_t operand : node.operands) {
    const Result value = Evaluate(operand, properties);
    if (!value || *value == SqlValue(decisive)) return value;
    if (*value == kNull) otherwise = kNull;
  }
  return otherwise;
}

Condition::Result Condition::Relate(const Node& node, const SqlValue& left,
                                    std::string_view properties) const {
  if (left == kNull && node.operation != kEqual) return kNull;
  const Result right = Evaluate(node.operands[1], properties);
  if (!right) return right;
  if (node.operation == kEqual) {
    // Apache's equality is lopsided: `absent = 1` is unknown, but `1 = absent` is false.
    if (left.index() == right->index()) return left == *right;
    if (*right == kNull) return false;
  }
  if (left == kNull || *right == kNull) return kNull;
  const auto order = Compare(left, *right);
  if (!order) return std::nullopt;
  if (node.operation == kEqual) return std::is_eq(*order);
  if (node.operation == kLess) return std::is_lt(*order);
  if (node.operation == kLessOrEqual) return std::is_lteq(*order);
  return node.operation == kGreater ? std::is_gt(*order) : std::is_gteq(*order);
}

SqlValue Condition::Search(const Node& node, const SqlValue& subject) const {
  const auto* text = std::get_if<std::string_view>(&subject);
  if (node.operation == kIn) {
    if (text == nullptr) return kNull;
    return node.negated != std::any_of(node.operands.begin() + 1, node.operands.end(),
                                       [&](size_t item) { return nodes_[item].text == *text; });
  }
  if (text == nullptr || node.text.empty()) return false;
  if (node.operation == kStartsWith) return node.negated != text->starts_with(node.text);
  if (node.operation == kEndsWith) return node.negated != text->ends_with(node.text);
  return node.negated != (text->find(node.text) != std::string_view::npos);
}

}  // namespace hotfire::broker
