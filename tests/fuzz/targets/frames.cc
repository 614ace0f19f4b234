// Remoting frames, with either kind of header, read and then passed on as `serve` does. The input
// is a frame less its first four bytes.
#include <algorithm>
#include <iterator>

#include "hotfire/broker/protocol/frame.h"
#include "hotfire/broker/protocol/headers.h"
#include "hotfire/scenarios/serve/frames.h"
#include "hotfire/tests/fuzz/target.h"

namespace hotfire::fuzz {
namespace {

using broker::Frame;

bool HasPlainKey(const Frame::Field& field) {
  return broker::PlainLength(field.key) == field.key.size();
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

  const sim::StatusOr<Frame> again =
      Frame::Decode(serve::Rewrite(*frame, {}, frame->body()).view());
  HOTFIRE_ASSERT(again.ok());
  HOTFIRE_ASSERT(again->code() == frame->code());
  HOTFIRE_ASSERT(again->envelope().remark == frame->envelope().remark);
  std::vector<Frame::Field> kept;
  std::ranges::copy_if(frame->fields(), std::back_inserter(kept), HasPlainKey);
  HOTFIRE_ASSERT(std::ranges::equal(again->fields(), kept, AreEqual));
  HOTFIRE_ASSERT(again->body() == frame->body());
}

}  // namespace hotfire::fuzz
