// Containers that draw on the pool, for those that fill and empty with every message.
#pragma once

#include <absl/container/btree_map.h>

#include <deque>

#include "hotfire/sim/runtime/pool.h"

namespace hotfire::sim {

template <typename T>
using PooledDeque = std::deque<T, PoolAllocator<T>>;

template <typename Key, typename Value>
using PooledMap =
    absl::btree_map<Key, Value, std::less<Key>, PoolAllocator<std::pair<const Key, Value>>>;

}  // namespace hotfire::sim
