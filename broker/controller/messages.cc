#include "hotfire/broker/controller/messages.h"

#include "hotfire/broker/protocol/json_object.h"

namespace hotfire::broker {

std::string ToString(const SyncSet& set) {
  std::string text;
  for (const int64_t id : set.members) text += (text.empty() ? "" : ",") + std::to_string(id);
  return text + "@" + std::to_string(set.epoch);
}

sim::Buffer EncodeSyncSet(const SyncSet& set) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("syncStateSet").Begin('[');
    for (const int64_t id : set.members) json.Integer(id);
    json.End(']').Key("syncStateSetEpoch").Integer(set.epoch);
  });
}

std::optional<SyncSet> DecodeSyncSet(JsonReader json) {
  return DecodeObject<SyncSet>(json, [&](SyncSet& set, std::string_view key) {
    if (key == "syncStateSet") json.Array([&] { set.members.insert(json.Integer()); });
    if (key == "syncStateSetEpoch") set.epoch = static_cast<int32_t>(json.Integer());
  });
}

}  // namespace hotfire::broker
