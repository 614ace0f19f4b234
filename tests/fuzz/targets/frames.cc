// Remoting frames, with either kind of header. The input is a frame less its first four bytes.
#include <algorithm>

#include "hotfire/broker/protocol/frame.h"
#include "hotfire/broker/protocol/headers.h"
#include "hotfire/tests/fuzz/target.h"

namespace hotfire::fuzz {
namespace {

using broker::Frame;

sim::Buffer Written(const Frame& frame) {
  sim::Buffer bytes;
  broker::FrameWriter writer(bytes, frame.envelope());
  for (const auto& [key, value] : frame.fields()) writer.Field(key, value);
  writer.Finish(frame.body());
  return bytes;
}

bool AreEqual(const Frame::Field& one, const Frame::Field& other) {
  return one.key == other.key && one.value == other.value;
}

}  // namespace

void Try(std::string_view input) {
  std::string bytes;
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(input.size() >> shift);
  bytes += input;
  HOTFIRE_ASSERT(Frame::SizeOf(bytes) == bytes.size());
  const sim::StatusOr<Frame> frame = Frame::Decode(bytes);
  HOTFIRE_ASSERT(Frame::Decode(bytes, Frame::Keep::kHeader).ok() == frame.ok());
  if (!frame.ok()) return;
  frame->Parse<broker::SendHeader>();
  frame->Parse<broker::PullHeader>();

  const sim::StatusOr<Frame> again = Frame::Decode(Written(*frame).view());
  HOTFIRE_ASSERT(again.ok());
  HOTFIRE_ASSERT(again->code() == frame->code());
  HOTFIRE_ASSERT(again->envelope().remark == frame->envelope().remark);
  HOTFIRE_ASSERT(std::ranges::equal(again->fields(), frame->fields(), AreEqual));
  HOTFIRE_ASSERT(again->body() == frame->body());
}

}  // namespace hotfire::fuzz
