// The keys by which a record can be found.
#pragma once

#include <algorithm>

#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {

// Calls visit(key) for UNIQ_KEY, and then for each of KEYS.
template <typename Visit>
void ForEachKey(std::string_view properties, Visit visit) {
  std::string_view unique;
  std::string_view keys;
  while (!properties.empty()) {
    const property::Pair pair = property::Take(properties);
    if (pair.name == property::kUniqueKey) unique = pair.value;
    if (pair.name == property::kKeys) keys = pair.value;
  }
  if (!unique.empty()) visit(unique);
  while (!keys.empty()) {
    const std::string_view key = keys.substr(0, keys.find(' '));
    if (!key.empty()) visit(key);
    keys.remove_prefix(std::min(key.size() + 1, keys.size()));
  }
}

}  // namespace hotfire::broker
