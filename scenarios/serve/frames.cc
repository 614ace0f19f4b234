#include "hotfire/scenarios/serve/frames.h"

#include <algorithm>
#include <string>

#include "hotfire/broker/pop/messages.h"
#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::serve {
namespace {

namespace request = broker::request;
namespace property = broker::property;

// What is no plausible time stays as it is, such as 0 for none and the largest number for never.
std::string Shifted(std::string_view millis, Duration ahead) {
  const int64_t time = broker::ParseInteger(millis).value_or(0);
  if (time <= 0 || time > INT64_MAX / 2) return std::string(millis);
  return std::to_string(time + sim::ToMillis(ahead));
}

std::string_view FieldOf(const Frame& frame, std::string_view key) {
  const auto field = std::ranges::find(frame.fields(), key, &Frame::Field::key);
  return field == frame.fields().end() ? "" : field->value;
}

sim::Buffer ShiftSend(const Frame& send, std::string_view body, Duration ahead) {
  const bool brief = send.code() != request::kSendV1;
  const std::string_view born_key = brief ? "g" : "bornTimestamp";
  const std::string_view properties_key = brief ? "i" : "properties";
  const std::string_view written = FieldOf(send, properties_key);
  std::string properties(written);
  if (const std::string_view at = property::Find(written, property::kTimerDeliverAt); !at.empty()) {
    properties.replace(at.data() - written.data(), at.size(), Shifted(at, ahead));
  }
  const std::string born = Shifted(FieldOf(send, born_key), ahead);
  return Rewrite(send, {{born_key, born}, {properties_key, properties}}, body);
}

}  // namespace

std::string_view BodyOf(std::string_view whole) {
  return whole.substr(8 + (broker::LoadInteger<uint32_t>(&whole[4]) & 0xffffff));
}

Frame WithBody(std::string_view whole) { return Frame::Decode(whole).value(); }

int32_t KindOf(int32_t code) {
  if (code == request::kSendV1 || code == request::kSendBatch) return request::kSend;
  return code == request::kLitePull ? request::kPull : code;
}

std::optional<broker::SendHeader> ParseSend(const Frame& request) {
  if (request.code() == request::kSendV1) return request.Parse<broker::SendV1Header>();
  return request.Parse<broker::SendHeader>();
}

sim::Buffer Rewrite(const Frame& frame, std::initializer_list<Frame::Field> changes,
                    std::string_view body) {
  sim::Buffer bytes;
  broker::FrameWriter writer(bytes, frame.envelope());
  for (const Frame::Field& field : frame.fields()) {
    // The writer escapes no key, and no server reads one that would need it.
    if (broker::PlainLength(field.key) < field.key.size()) continue;
    const auto* change = std::ranges::find(changes, field.key, &Frame::Field::key);
    writer.Field(field.key, change == changes.end() ? field.value : change->value);
  }
  writer.Finish(body);
  return bytes;
}

std::optional<sim::Buffer> ShiftTimes(const Frame& request, std::string_view body, Duration ahead) {
  const int32_t kind = KindOf(request.code());
  if (kind == request::kSend) return ShiftSend(request, body, ahead);
  if (kind != request::kPop && kind != request::kQueryByKey) return std::nullopt;
  // A search keeps its start, and so finds messages by either clock.
  const std::string_view key = kind == request::kPop ? "bornTime" : "endTimestamp";
  return Rewrite(request, {{key, Shifted(FieldOf(request, key), ahead)}}, body);
}

}  // namespace hotfire::serve
