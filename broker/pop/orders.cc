#include "hotfire/broker/pop/orders.h"

#include <algorithm>

#include "hotfire/broker/protocol/json_object.h"

namespace hotfire::broker {
namespace {

using Item = OrderedBatch::Item;

void WriteByOffset(JsonWriter& json, const OrderedBatch& batch, int64_t Item::* field) {
  json.Begin('{');
  for (const Item& item : batch.items) json.BareKey(item.offset).Integer(item.*field);
  json.End('}');
}

void WriteBatch(JsonWriter& json, const OrderedBatch& batch) {
  json.Begin('{').Key("popTime").Integer(batch.pop_time).Key("l").Integer(batch.pop_time);
  json.Key("i").Integer(batch.invisible_time);
  if (!batch.attempt_id.empty()) json.Key("a").String(batch.attempt_id);
  // The first offset, and then how far each other one lies beyond it.
  json.Key("o").Begin('[');
  int64_t acked = 0;
  for (size_t index = 0; index < batch.items.size(); ++index) {
    json.Integer(batch.items[index].offset - (index == 0 ? 0 : batch.items.front().offset));
    if (batch.items[index].acked) acked |= int64_t{1} << index;
  }
  json.End(']').Key("cm").Integer(acked);
  WriteByOffset(json.Key("oc"), batch, &Item::repeats);
  WriteByOffset(json.Key("ot"), batch, &Item::visible_at);
  json.End('}');
}

OrderedBatch ReadBatch(JsonReader& json) {
  constexpr size_t kMostItems = 63;  // As many as "cm" has bits for.
  OrderedBatch batch;
  int64_t acked = 0;
  absl::btree_map<int64_t, int64_t> repeats;
  absl::btree_map<int64_t, int64_t> visible_at;
  json.Object([&](std::string_view key) {
    if (key == "popTime") batch.pop_time = json.Integer();
    if (key == "i") batch.invisible_time = json.Integer();
    if (key == "a") batch.attempt_id = json.Text();
    if (key == "cm") acked = json.Integer();
    if (key == "o") json.Array([&] { batch.items.push_back({.offset = json.Integer()}); });
    if (key != "oc" && key != "ot") return;
    json.Object([&](std::string_view offset) {
      int64_t& value = (key == "oc" ? repeats : visible_at)[json.AsInteger(offset)];
      value = json.Integer();
    });
  });
  batch.items.resize(std::min(batch.items.size(), kMostItems));
  for (size_t index = 0; index < batch.items.size(); ++index) {
    Item& item = batch.items[index];
    if (index > 0) item.offset += batch.items.front().offset;
    item.acked = (acked >> index & 1) != 0;
    item.repeats = repeats[item.offset];
    item.visible_at =
        visible_at.try_emplace(item.offset, batch.pop_time + batch.invisible_time).first->second;
  }
  return batch;
}

}  // namespace

Item* OrderedBatch::Find(int64_t offset) {
  const auto found = std::ranges::find(items, offset, &Item::offset);
  return found == items.end() ? nullptr : &*found;
}

int64_t OrderedBatch::BlockedUntil() const {
  int64_t until = 0;
  for (const Item& item : items) {
    if (!item.acked) until = std::max(until, item.visible_at);
  }
  return until;
}

int64_t OrderedBatch::NextOffset() const {
  const auto open = std::ranges::find(items, false, &Item::acked);
  return open == items.end() ? items.back().offset + 1 : open->offset;
}

sim::Buffer EncodeOrders(const OrderTable& table) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("table").Begin('{');
    for (const auto& [key, batches] : table) {
      json.Key(key).Begin('{');
      for (const auto& [queue_id, batch] : batches) WriteBatch(json.BareKey(queue_id), batch);
      json.End('}');
    }
    json.End('}');
  });
}

std::optional<OrderTable> DecodeOrders(JsonReader json) {
  return DecodeObject<OrderTable>(json, [&](OrderTable& table, std::string_view member) {
    if (member != "table") return;
    json.Object([&](std::string_view key) {
      json.Object([&](std::string_view queue) {
        const auto queue_id = static_cast<int32_t>(json.AsInteger(queue));
        OrderedBatch batch = ReadBatch(json);
        if (!batch.items.empty()) table[std::string(key)][queue_id] = std::move(batch);
      });
    });
  });
}

}  // namespace hotfire::broker
