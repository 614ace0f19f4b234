// Reading and rewriting the frames that cross the bridge.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "hotfire/broker/protocol/headers.h"
#include "hotfire/sim/runtime/time.h"

namespace hotfire::serve {

using broker::Frame;
using sim::Duration;
using sim::Instant;

// Calls take(bytes, frame) for each whole frame at the front, decoded without its body, and yields
// their size. None if one is garbled or oversized.
template <typename Take>
std::optional<size_t> ForEachFrame(std::string_view bytes, Take take) {
  size_t used = 0;
  while (bytes.size() - used >= 4) {
    const size_t size = Frame::SizeOf(bytes.substr(used));
    if (size > broker::kMaxFrameSize) return std::nullopt;
    if (size > bytes.size() - used) break;
    const std::string_view whole = bytes.substr(used, size);
    sim::StatusOr<Frame> frame = Frame::Decode(whole, Frame::Keep::kHeader);
    if (!frame.ok()) return std::nullopt;
    take(whole, *frame);
    used += size;
  }
  return used;
}

// These two take a frame that ForEachFrame has accepted.
std::string_view BodyOf(std::string_view whole);
Frame WithBody(std::string_view whole);

// One code for all forms of a send, and one for those of a pull. Any other code is its own kind.
int32_t KindOf(int32_t code);
std::optional<broker::SendHeader> ParseSend(const Frame& request);

// The frame with other values for those of these fields that it has.
sim::Buffer Rewrite(const Frame& frame, std::initializer_list<Frame::Field> changes,
                    std::string_view body = {});

// The request with the times that its sender took from its own clock moved on by `ahead`. None if
// it holds no such time.
std::optional<sim::Buffer> ShiftTimes(const Frame& request, std::string_view body, Duration ahead);

template <typename Header>
sim::Buffer Encode(const broker::Envelope& envelope, const Header& header,
                   std::string_view body = {}) {
  sim::Buffer bytes;
  EncodeFrame(bytes, envelope, header, body);
  return bytes;
}

// Where a part of a session sends frames of its own.
class Outlet {
 public:
  virtual ~Outlet() = default;

  virtual void TellServer(std::string_view frame) = 0;
  virtual void TellClient(std::string_view frame) = 0;
};

}  // namespace hotfire::serve
