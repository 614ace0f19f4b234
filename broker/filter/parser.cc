#include "hotfire/broker/filter/parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/filter/lexer.h"
#include "hotfire/broker/protocol/json.h"

namespace hotfire::broker {
namespace {

using enum Condition::Operation;
using Kind = SqlToken::Kind;
using Node = Condition::Node;

// Bounds the stack of the parser and of the evaluation.
constexpr int kMaxDepth = 100;

// Each rule yields a node's index. After the first mistake the input seems to have ended.
class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) { Advance(); }

  sim::StatusOr<Condition> Parse() {
    const size_t root = Truth(Chain(kOr));
    if (token_.kind != Kind::kEnd) Fail("expected AND, OR, a comparison or the end");
    if (!status_.ok()) return status_;
    return Condition(std::move(nodes_), root);
  }

 private:
  void Fail(std::string_view why) {
    const ptrdiff_t column = token_.text.data() - text_.data() + 1;
    status_.Update(absl::InvalidArgumentError(fmt::format("column {}: {}", column, why)));
    rest_.remove_prefix(rest_.size());
    token_ = {Kind::kEnd, rest_};
  }

  void Advance() {
    token_ = TakeSqlToken(rest_);
    if (token_.kind == Kind::kUnclosed) Fail("this text has no closing quote");
    if (token_.text == "\"") Fail("text goes in single quotes");
    if (token_.text == "!") Fail("write <> or NOT in place of !");
  }

  bool Take(std::string_view word) {
    if (!IsWord(token_.text, word)) return false;
    Advance();
    return true;
  }

  void Expect(std::string_view word) {
    if (!Take(word)) Fail(fmt::format("expected {}", word));
  }

  void CheckDepth(int depth) {
    if (depth > kMaxDepth) Fail(fmt::format("the condition is over {} levels deep", kMaxDepth));
  }

  size_t Add(Node node) {
    int depth = 0;
    for (const size_t operand : node.operands) depth = std::max(depth, depths_[operand] + 1);
    CheckDepth(depth);
    depths_.push_back(depth);
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  template <typename... Types>
  bool IsConstant(size_t node) const {
    return nodes_[node].operation == kConstant &&
           (std::holds_alternative<Types>(nodes_[node].value) || ...);
  }
  bool IsNumber(size_t node) const { return IsConstant<int32_t, int64_t, double>(node); }
  bool IsText(size_t node) const { return nodes_[node].operation == kText; }
  bool IsTruth(size_t node) const {
    return nodes_[node].operation >= kAsTruth || IsConstant<std::monostate, bool>(node);
  }

  size_t Truth(size_t node) {
    if (nodes_[node].operation == kProperty) return Add({kAsTruth, {node}});
    if (!IsTruth(node)) Fail("expected a comparison");
    return node;
  }

  size_t Chain(Condition::Operation operation) {
    const std::string_view word = operation == kOr ? "OR" : "AND";
    const auto operand = [&] { return operation == kOr ? Chain(kAnd) : Equality(); };
    const size_t first = operand();
    if (!IsWord(token_.text, word)) return first;
    Node chain{operation, {Truth(first)}};
    while (Take(word)) chain.operands.push_back(Truth(operand()));
    return Add(std::move(chain));
  }

  size_t Equality() {
    size_t left = Comparison();
    while (true) {
      bool negated = Take("<>");
      size_t right = 0;
      if (negated || Take("=")) {
        right = Comparison();
        if (IsConstant<std::monostate>(left) || IsConstant<std::monostate>(right)) {
          Fail("write IS NULL or IS NOT NULL to compare with NULL");
        }
        if (IsConstant<bool>(left) && (IsNumber(right) || IsText(right))) {
          Fail("TRUE and FALSE cannot be compared with this");
        }
      } else if (Take("IS")) {
        negated = Take("NOT");
        Expect("NULL");
        right = Add({});
      } else {
        return left;
      }
      left = Add({kEqual, {left, right}});
      if (negated) left = Add({kNot, {left}});
    }
  }

  size_t Comparison() {
    size_t left = Unary();
    while (const std::optional<size_t> compared = CompareWith(left)) left = *compared;
    return left;
  }

  std::optional<size_t> CompareWith(size_t left) {
    if (Take("<")) return Order(kLess, left, Unary());
    if (Take("<=")) return Order(kLessOrEqual, left, Unary());
    if (Take(">")) return Order(kGreater, left, Unary());
    if (Take(">=")) return Order(kGreaterOrEqual, left, Unary());
    const bool negated = Take("NOT");
    if (Take("BETWEEN")) return Between(left, negated);
    if (Take("IN")) return In(left, negated);
    if (Take("CONTAINS")) return Add({kContains, {left}, {}, Text(), negated});
    if (Take("STARTSWITH")) return Add({kStartsWith, {left}, {}, Text(), negated});
    if (Take("ENDSWITH")) return Add({kEndsWith, {left}, {}, Text(), negated});
    if (negated) Fail("expected BETWEEN, IN, CONTAINS, STARTSWITH or ENDSWITH");
    return std::nullopt;
  }

  size_t Order(Condition::Operation operation, size_t left, size_t right) {
    if (IsTruth(left) || IsText(left) || IsTruth(right) || IsText(right)) {
      Fail("only numbers and properties have an order");
    }
    return Add({operation, {left, right}});
  }

  size_t Between(size_t subject, bool negated) {
    const size_t low = Unary();
    Expect("AND");
    const size_t high = Unary();
    if (!negated && IsNumber(low) && IsNumber(high) &&
        Compare(nodes_[low].value, nodes_[high].value) == std::strong_ordering::greater) {
      Fail("the lower bound of BETWEEN comes first");
    }
    const size_t first = Order(negated ? kLess : kGreaterOrEqual, subject, low);
    const size_t second = Order(negated ? kGreater : kLessOrEqual, subject, high);
    return Add({negated ? kOr : kAnd, {first, second}});
  }

  size_t In(size_t subject, bool negated) {
    if (nodes_[subject].operation != kProperty) Fail("IN must follow a property");
    Node in{.operation = kIn, .operands = {subject}, .negated = negated};
    Expect("(");
    do {
      in.operands.push_back(Add({.operation = kText, .text = Text()}));
    } while (Take(","));
    Expect(")");
    return Add(std::move(in));
  }

  size_t Unary() {
    CheckDepth(++nesting_);
    size_t node = 0;
    if (Take("+")) {
      node = Unary();
    } else if (Take("-")) {
      // Minus a truth value is NULL. Left in, it would double the work at each enclosing BETWEEN.
      node = Unary();
      node = Add({kNegate, {IsTruth(node) ? Add({}) : node}});
    } else if (Take("NOT")) {
      node = Add({kNot, {Truth(Unary())}});
    } else if (Take("(")) {
      node = Chain(kOr);
      Expect(")");
    } else {
      node = Add(Primary());
    }
    --nesting_;
    return node;
  }

  Node Primary() {
    if (token_.kind == Kind::kText) return {.operation = kText, .text = Text()};
    if (Take("TRUE")) return {.value = true};
    if (Take("FALSE")) return {.value = false};
    if (Take("NULL")) return {};
    Node node;
    if (token_.kind == Kind::kName) {
      node = {.operation = kProperty, .text = std::string(token_.text)};
    } else if (token_.kind == Kind::kInteger) {
      const auto number = ParseInteger(token_.text.substr(0, token_.text.find_first_of("lL")));
      if (!number) Fail("this number is too large");
      const int64_t value = number.value_or(0);
      node.value = value <= INT32_MAX ? SqlValue(static_cast<int32_t>(value)) : SqlValue(value);
    } else if (token_.kind == Kind::kReal) {
      node.value = ToDouble(token_.text).value_or(0);
      // Apache refuses 0.0 as too small.
      if (node.value == SqlValue(0.0)) Fail("this number is out of range; write zero as 0");
    } else {
      Fail("expected a property or a value");
    }
    Advance();
    return node;
  }

  std::string Text() {
    if (token_.kind != Kind::kText) Fail("expected text in single quotes");
    std::string text;
    for (size_t at = 1; at + 1 < token_.text.size(); at += token_.text[at] == '\'' ? 2 : 1) {
      text += token_.text[at];
    }
    Advance();
    return text;
  }

  std::string_view text_;
  std::string_view rest_;
  SqlToken token_;
  sim::Status status_;
  std::vector<Node> nodes_;
  std::vector<int> depths_;
  int nesting_ = 0;
};

}  // namespace

sim::StatusOr<Condition> ParseCondition(std::string_view text) { return Parser(text).Parse(); }

}  // namespace hotfire::broker
