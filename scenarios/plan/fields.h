// Typed values out of a document. Each function throws a Mistake at the line of what is wrong.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/plan/document.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::scenarios {

const std::string& TextOf(const Value& value);
bool FlagOf(const Value& value);
// A count too large for an int becomes the largest one, which is past every limit.
int CountOf(const Value& value);

// The value's position in `names`, whatever its case. `what` is a noun for the message.
size_t ChoiceOf(const Value& value, std::string_view what, std::span<const std::string_view> names);

// A list's items. Anything else stands for a list of just itself, and no value for an empty one.
std::span<const Value> ItemsOf(const Value& value);
// A map's entries. No value stands for an empty map.
std::span<const Value> EntriesOf(const Value& value);

template <typename Result>
Result Parsed(const Value& value, sim::StatusOr<Result> (*parse)(std::string_view)) {
  sim::StatusOr<Result> result = parse(TextOf(value));
  if (!result.ok()) value.Refuse((value.key + ": ").append(sim::MessageOf(result.status())));
  return *std::move(result);
}

// The end of the message about an entry whose key is not among `keys`.
std::string KeyHint(const Value& entry, std::span<const std::string_view> keys);

// Refuses any of `keys` in `map`, since they belong one level down, under the key `home`.
void RefuseMisplaced(const Value& map, std::span<const std::string_view> keys,
                     std::string_view home);

// A map with a fixed set of keys, each of which may be absent.
class Fields {
 public:
  // Refuses any key that is not among `keys`. `where` ends the message: "in a topic".
  Fields(const Value& map, std::string_view where, std::span<const std::string_view> keys);

  const Value* Find(std::string_view key) const { return map_.Find(key); }

  // These leave `field` as it is if the key is absent.
  template <typename Field, typename Result>
  void Read(std::string_view key, Field& field, Result (*read)(const Value&)) const {
    if (const Value* value = Find(key)) field = read(*value);
  }
  template <typename Field, typename Result>
  void Read(std::string_view key, Field& field,
            sim::StatusOr<Result> (*parse)(std::string_view)) const {
    if (const Value* value = Find(key)) field = Parsed(*value, parse);
  }

  // `names` are in the order of the field's values.
  template <typename Field>
  void Choose(std::string_view key, Field& field, std::span<const std::string_view> names) const {
    if (const Value* value = Find(key)) field = static_cast<Field>(ChoiceOf(*value, key, names));
  }

 private:
  const Value& map_;
};

}  // namespace hotfire::scenarios
