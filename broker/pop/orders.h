// What orderly pops have out: one batch to a queue, which blocks it until each message is
// acknowledged or its time is up. The table is Apache's config/consumerOrderInfo.json.
#pragma once

#include <string>
#include <vector>

#include "hotfire/broker/protocol/bodies.h"

namespace hotfire::broker {

struct OrderedBatch {
  struct Item {
    int64_t offset = 0;
    int64_t visible_at = 0;
    int64_t repeats = 0;  // How often it was delivered before.
    bool acked = false;
  };

  Item* Find(int64_t offset);
  // When the last lease without an ack runs out.
  int64_t BlockedUntil() const;
  // The first offset without an ack, or else the one after the batch.
  int64_t NextOffset() const;

  int64_t pop_time = 0;
  int64_t invisible_time = 0;
  std::string attempt_id;
  std::vector<Item> items;  // Never empty in the table.
};

// By "topic@group", then by queue id.
using OrderTable = ByName<absl::btree_map<int32_t, OrderedBatch>>;

sim::Buffer EncodeOrders(const OrderTable& table);
std::optional<OrderTable> DecodeOrders(JsonReader json);

}  // namespace hotfire::broker
