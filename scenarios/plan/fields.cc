#include "hotfire/scenarios/plan/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios {

using Kind = Value::Kind;

const std::string& TextOf(const Value& value) {
  if (value.kind == Kind::kEmpty) value.Refuse(Quote(value.key) + " has no value");
  if (value.kind != Kind::kText) {
    value.Refuse(fmt::format("{} takes a single value here, not a {}", Quote(value.key),
                             value.kind == Kind::kList ? "list" : "map"));
  }
  return value.text;
}

bool FlagOf(const Value& value) {
  const std::string word = Fold(TextOf(value));
  if (std::ranges::count(Words("true yes on"), word) > 0) return true;
  if (std::ranges::count(Words("false no off"), word) > 0) return false;
  value.Refuse(fmt::format("{} takes true or false, not {}", value.key, Quote(value.text)));
}

int CountOf(const Value& value) {
  return static_cast<int>(
      std::min<uint64_t>(Parsed(value, ParseCount), std::numeric_limits<int>::max()));
}

size_t ChoiceOf(const Value& value, std::string_view what,
                std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, Fold(TextOf(value)));
  if (found == names.end()) {
    value.Refuse(fmt::format("unknown {} {}{}", what, Quote(value.text), Hint(value.text, names)));
  }
  return found - names.begin();
}

std::span<const Value> ItemsOf(const Value& value) {
  if (value.kind == Kind::kList || value.kind == Kind::kEmpty) return value.items;
  return {&value, 1};
}

std::span<const Value> EntriesOf(const Value& value) {
  if (value.kind == Kind::kText || (value.kind == Kind::kList && !value.items.empty())) {
    value.Refuse(fmt::format("{} takes 'key: value' pairs, not {}",
                             value.key.empty() ? "a scenario" : Quote(value.key),
                             value.kind == Kind::kList ? "a list" : Quote(value.text)));
  }
  return value.items;
}

std::string KeyHint(const Value& entry, std::span<const std::string_view> keys) {
  if (entry.key.find(':') != std::string::npos) return "; put a space after the colon";
  if (entry.kind == Kind::kEmpty && entry.key.find_first_of("0123456789") == 0) {
    return "; inside {} a comma ends a value, so write numbers as 1000 or 1.5";
  }
  return Hint(entry.key, keys);
}

void RefuseMisplaced(const Value& map, std::span<const std::string_view> keys,
                     std::string_view home) {
  for (const Value& entry : EntriesOf(map)) {
    if (std::ranges::count(keys, entry.key) == 0) continue;
    entry.Refuse(fmt::format("the key {} belongs under '{}'", Quote(entry.key), home));
  }
}

Fields::Fields(const Value& map, std::string_view where, std::span<const std::string_view> keys)
    : map_(map) {
  for (const Value& entry : EntriesOf(map)) {
    if (std::ranges::count(keys, entry.key) > 0) continue;
    entry.Refuse(fmt::format("unknown key {} {}{}", Quote(entry.key), where, KeyHint(entry, keys)));
  }
}

}  // namespace hotfire::scenarios
