// Splits an SQL92 condition into tokens.
#pragma once

#include <cstdint>
#include <string_view>

namespace hotfire::broker {

struct SqlToken {
  enum class Kind : uint8_t {
    kEnd,
    kName,
    kKeyword,
    kInteger,
    kReal,
    kText,      // With its quotes.
    kUnclosed,  // A text that has no closing quote.
    kSymbol,    // Anything else.
  };

  Kind kind = Kind::kEnd;
  std::string_view text;
};

// Takes the first token, and the spaces and comments before it.
SqlToken TakeSqlToken(std::string_view& rest);

}  // namespace hotfire::broker
