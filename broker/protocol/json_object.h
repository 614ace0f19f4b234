// What the codecs of bodies.h share: every body is one JSON object.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "hotfire/broker/protocol/json.h"

namespace hotfire::broker {

// Has write(json) fill one object.
template <typename Write>
sim::Buffer EncodeObject(Write write) {
  sim::Buffer out;
  JsonWriter json(out);
  write(json.Begin('{'));
  json.End('}');
  return out;
}

// Has read(value, key) take each member of one object.
template <typename Value, typename Read>
std::optional<Value> DecodeObject(JsonReader& json, Read read) {
  Value value;
  json.Object([&](std::string_view key) { read(value, key); });
  return json.Finish() ? std::optional(std::move(value)) : std::nullopt;
}

}  // namespace hotfire::broker
