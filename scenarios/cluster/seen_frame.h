// A frame as the tap sees it pass. Its receiver decodes all of it, so the tap reads only what it is
// asked for, which is far cheaper. It relies on the order in which FrameWriter writes.
#pragma once

#include <optional>
#include <string_view>

#include "hotfire/broker/protocol/frame.h"

namespace hotfire::scenarios {

class SeenFrame {
 public:
  // `bytes` are one whole frame that Hotfire wrote, and outlive this.
  explicit SeenFrame(std::string_view bytes);

  // Only its code, flag, opaque and serialisation are filled in.
  const broker::Envelope& envelope() const { return envelope_; }
  int32_t code() const { return envelope_.code; }

  // `Header` is what the frame was written from, or lists the first of its fields. None if one is
  // missing. The views last until the next call.
  template <typename Header>
  [[gnu::flatten]] std::optional<Header> Parse() const {
    if (envelope_.binary) return DecodeHeader().Parse<Header>();
    broker::JsonReader json = ReadFields();
    Header header;
    bool ok = true;
    Header::Fields(header, [&](std::string_view key, auto& value, bool may_lack = false) {
      ok &= json.TakePlainKey(key) ? broker::Frame::Convert(NextValue(json), value) : may_lack;
    });
    return ok ? std::optional(header) : std::nullopt;
  }

 private:
  const broker::Frame& DecodeHeader() const;
  broker::JsonReader ReadFields() const;
  static std::string_view NextValue(broker::JsonReader& json);

  std::string_view bytes_;
  std::string_view fields_;  // Of a JSON header: from the first field to the header's end.
  broker::Envelope envelope_;
  mutable sim::Buffer copy_;  // Of those, to unescape in.
  mutable std::optional<broker::Frame> decoded_;
};

}  // namespace hotfire::scenarios
