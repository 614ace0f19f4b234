// A YAML file as a plain tree with line numbers. Aliases and merge keys are already resolved.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hotfire::scenarios {

// Thrown while a file is read. ParseScenario turns it into a status.
struct Mistake {
  int line;
  std::string cause;
};

struct Value {
  enum class Kind { kEmpty, kText, kList, kMap };

  // Null if this is not a map with that key.
  const Value* Find(std::string_view name) const;
  [[noreturn]] void Refuse(std::string cause) const { throw Mistake{line, std::move(cause)}; }

  Kind kind = Kind::kEmpty;
  int line = 1;     // In a map, that of its key.
  std::string key;  // In a list, that of the list.
  std::string text;
  std::vector<Value> items;  // Of a list or a map, in the file's order.
};

// Throws a Mistake for bad syntax, a duplicate key, a second document or a file past the limits.
Value ReadDocument(std::string_view yaml);

}  // namespace hotfire::scenarios
