// Reads a store's queues back, as a consumer would see them.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "hotfire/broker/store/store.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::broker {

struct Stored {
  // Its views show `bytes`.
  Record record() const {
    std::string_view rest = bytes;
    const std::optional<Record> taken = TakeRecord(rest);
    if (!taken || !rest.empty()) throw std::runtime_error("a queue entry points to no record");
    return *taken;
  }

  QueueEntry entry;
  std::string bytes;
};

// Everything from the queue's min() to its max(). Throws if the store fails.
inline std::vector<Stored> ReadQueue(sim::Machine& machine, const Store& store,
                                     const ConsumeQueue& queue) {
  std::vector<Stored> contents;
  for (int64_t offset = queue.min(); offset < queue.max(); ++offset) {
    sim::Buffer bytes;
    const auto entries = machine.Await(queue.Read(offset, 1));
    const auto count = machine.Await(store.Get(queue, offset, 1, bytes));
    if (!entries.ok()) throw std::runtime_error(entries.status().ToString());
    if (!count.ok()) throw std::runtime_error(count.status().ToString());
    contents.push_back({entries->front(), std::string(bytes.view())});
  }
  return contents;
}

}  // namespace hotfire::broker
