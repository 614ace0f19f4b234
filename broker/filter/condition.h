// An SQL92 condition on a message's properties, evaluated in three-valued logic as Apache does it.
#pragma once

#include <string>
#include <vector>

#include "hotfire/broker/filter/value.h"

namespace hotfire::broker {

class Condition {
 public:
  enum class Operation : uint8_t {
    kConstant,  // `value`.
    kText,      // `text`.
    kProperty,  // Named by `text`.
    kNegate,
    // Each from here on yields a truth value.
    kAsTruth,
    kNot,
    kAnd,  // Of any number of operands, as is kOr.
    kOr,
    kEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kIn,  // Whether the first operand is among the others.
    // These look for `text`. Where it or the operand is empty they are false, even if `negated`.
    kContains,
    kStartsWith,
    kEndsWith,
  };

  struct Node {
    Operation operation = Operation::kConstant;
    std::vector<size_t> operands;  // Earlier nodes.
    SqlValue value;
    std::string text;
    bool negated = false;
  };

  Condition(std::vector<Node> nodes, size_t root) : nodes_(std::move(nodes)), root_(root) {}

  // False also if it is unknown, or if it comes to a comparison that cannot be made.
  bool Holds(std::string_view properties) const;

 private:
  // None if a comparison cannot be made.
  using Result = std::optional<SqlValue>;

  Result Evaluate(size_t index, std::string_view properties) const;
  Result Combine(const Node& node, std::string_view properties) const;
  Result Relate(const Node& node, const SqlValue& left, std::string_view properties) const;
  SqlValue Search(const Node& node, const SqlValue& subject) const;

  std::vector<Node> nodes_;
  size_t root_;
};

}  // namespace hotfire::broker
