// Whatever is encoded decodes to itself, and mangled bytes are refused or read within bounds.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/protocol/headers.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker {
namespace {

template <typename T>
T Any() {
  return *rc::gen::arbitrary<T>();
}

// Any bytes, with many that mean something to JSON or to properties.
std::string AnyText() {
  static const std::string marks("\"\\/{}[]:,u0 \n\1\2\0", 16);
  return *rc::gen::container<std::string>(
      rc::gen::oneOf(rc::gen::arbitrary<char>(), rc::gen::elementOf(marks)));
}

size_t Below(size_t bound) { return *rc::gen::resize(100, rc::gen::inRange<size_t>(0, bound)); }

template <typename Add>
void AFewTimes(Add add) {
  for (size_t left = Below(4); left > 0; --left) add();
}

sim::Address AnyAddress() { return {Any<uint32_t>(), Any<uint16_t>()}; }
TopicConfig AnyConfig() { return {Any<int32_t>(), Any<int32_t>(), Any<int32_t>()}; }

TopicTable AnyTopics() {
  TopicTable table{{.version_counter = Any<int64_t>(), .version_timestamp = Any<int64_t>()}, {}};
  AFewTimes([&] { table.topics[AnyText()] = AnyConfig(); });
  return table;
}

OffsetTable AnyOffsets() {
  OffsetTable table;
  AFewTimes([&] {
    auto& offsets = table[AnyText()];
    AFewTimes([&] { offsets[Any<int32_t>()] = Any<int64_t>(); });
  });
  return table;
}

Route AnyRoute() {
  Route route;
  AFewTimes([&] { route.queues[AnyText()] = AnyConfig(); });
  AFewTimes([&] {
    BrokerGroup& group = route.brokers[AnyText()];
    group.cluster = AnyText();
    AFewTimes([&] { group.members[Any<int64_t>()] = AnyAddress(); });
  });
  return route;
}

std::vector<std::string> AnyNames() {
  std::vector<std::string> names;
  AFewTimes([&] { names.push_back(AnyText()); });
  return names;
}

Heartbeat AnyHeartbeat() {
  Heartbeat heartbeat{AnyText(), AnyNames()};
  AFewTimes([&] {
    Heartbeat::Consumer consumer{AnyText(), Any<bool>()};
    AFewTimes([&] { consumer.subscriptions.push_back({AnyText(), AnyText(), Any<int64_t>()}); });
    heartbeat.consumers.push_back(consumer);
  });
  return heartbeat;
}

// The vector has no spare room, so that a sanitizer sees any read past its end.
std::vector<char> Mangle(std::string_view sound) {
  std::string bytes(sound);
  for (size_t left = 1 + Below(3); left > 0 && !bytes.empty(); --left) {
    const size_t at = Below(bytes.size());
    const size_t kind = Below(6);
    if (kind == 0) bytes.resize(at);
    if (kind == 1) bytes.erase(at, Below(8));
    if (kind == 2) bytes.insert(at, AnyText().substr(0, 6));
    if (kind >= 3) bytes[at] = static_cast<char>(Below(256));
  }
  return {bytes.begin(), bytes.end()};
}

bool Shows(std::string_view part, std::string_view whole) {
  return part.empty() || (whole.begin() <= part.begin() && part.end() <= whole.end());
}

template <typename Value, typename Encode, typename Decode>
void CheckBody(const Value& value, Encode encode, Decode decode) {
  const auto read = [&](std::string_view text) {
    std::vector<char> copy(text.begin(), text.end());
    return decode(JsonReader(copy));
  };
  const sim::Buffer text = encode(value);
  RC_ASSERT_FALSE(read(text.view()) != value);
  RC_ASSERT_FALSE(read(text.view().substr(0, Below(text.size()))).has_value());
  std::vector<char> mangled = Mangle(text.view());
  if (const auto other = decode(JsonReader(mangled))) {
    RC_ASSERT_FALSE(read(encode(*other).view()) != other);
  }
}

RC_GTEST_PROP(BodyProperty, Topics, ()) { CheckBody(AnyTopics(), EncodeTopics, DecodeTopics); }
RC_GTEST_PROP(BodyProperty, Offsets, ()) { CheckBody(AnyOffsets(), EncodeOffsets, DecodeOffsets); }

RC_GTEST_PROP(BodyProperty, Registration, ()) {
  CheckBody(AnyTopics(), EncodeRegistration, DecodeRegistration);
}

RC_GTEST_PROP(BodyProperty, Route, (bool standard_json)) {
  const auto encode = [&](const Route& route) { return EncodeRoute(route, standard_json); };
  CheckBody(AnyRoute(), encode, DecodeRoute);
}

RC_GTEST_PROP(BodyProperty, Heartbeat, ()) {
  CheckBody(AnyHeartbeat(), EncodeHeartbeat, DecodeHeartbeat);
}

RC_GTEST_PROP(BodyProperty, ConsumerList, ()) {
  CheckBody(AnyNames(), EncodeConsumerList, DecodeConsumerList);
}

void WriteAnyValue(JsonWriter& json, int depth) {
  const size_t kind = Below(depth == 0 ? 3 : 5);
  if (kind == 0) json.String(AnyText());
  if (kind == 1) json.Integer(Any<int64_t>());
  if (kind == 2) json.Boolean(Any<bool>());
  if (kind < 3) return;
  json.Begin(kind == 3 ? '[' : '{');
  AFewTimes([&] { WriteAnyValue(kind == 3 ? json : json.Key(AnyText()), depth - 1); });
  json.End(kind == 3 ? ']' : '}');
}

RC_GTEST_PROP(JsonProperty, ReadsAValueAmongOthersThatItSkips, ()) {
  const std::string wanted = AnyText();
  sim::Buffer text;
  JsonWriter writer(text);
  WriteAnyValue(writer.Begin('{').BareKey(Any<int64_t>()), 3);
  WriteAnyValue(writer.Key("wanted").String(wanted).Key("after"), 3);
  writer.End('}');
  JsonReader reader({text.data(), text.size()});
  std::vector<std::string> found;
  reader.Object([&](std::string_view key) {
    if (key == "wanted") found.emplace_back(reader.Text());
  });
  RC_ASSERT(reader.Finish());
  RC_ASSERT(found == std::vector{wanted});
}

TEST(Json, ReadsEscapesAndKeysThatAreObjects) {
  std::string text = R"({{"queueId":0}: "\u00e9\u4e2d\ud83d\ude00\/\t", 7: null})";
  JsonReader reader(text);
  std::map<std::string_view, std::string_view> found;
  reader.Object([&](std::string_view key) { found[key] = reader.Text(); });
  EXPECT_TRUE(reader.Finish());
  EXPECT_EQ(found, (decltype(found){{R"({"queueId":0})", "é中😀/\t"}, {"7", ""}}));
}

TEST(Json, SkipsAnyDepthOfNesting) {
  std::string text = "{\"a\":" + std::string(1'000'000, '[') + std::string(1'000'000, ']') + "}";
  EXPECT_TRUE(DecodeTopics(JsonReader(text)));
}

// Holds what the header's views show.
struct AnyFrame {
  AnyFrame() { EncodeFrame(bytes, envelope, header, body); }

  std::string remark = AnyText();
  std::string topic = AnyText();
  std::string properties = AnyText();
  std::string body = AnyText();
  Envelope envelope{Any<int16_t>(), Any<int16_t>(), Any<int32_t>(),
                    Any<int32_t>(), Any<bool>(),    Any<bool>() ? "JAVA" : "CPP",
                    remark};
  SendHeader header{.topic = topic,
                    .queue_id = Any<int32_t>(),
                    .born_timestamp = Any<int64_t>(),
                    .properties = properties,
                    .batch = Any<bool>()};
  sim::Buffer bytes;
};

RC_GTEST_PROP(FrameProperty, RoundTripsInBothSerialisations, ()) {
  const AnyFrame sent;
  RC_ASSERT(Frame::SizeOf(sent.bytes.view()) == sent.bytes.size());
  const auto frame = Frame::Decode(sent.bytes.view());
  RC_ASSERT(frame.ok());
  RC_ASSERT_FALSE(frame->envelope() != sent.envelope);
  RC_ASSERT(std::string(frame->body()) == sent.body);
  const std::optional<SendHeader> header = frame->Parse<SendHeader>();
  RC_ASSERT(header && header->topic == sent.topic && header->properties == sent.properties);
  RC_ASSERT(header->queue_id == sent.header.queue_id);
  RC_ASSERT(header->born_timestamp == sent.header.born_timestamp);
  RC_ASSERT(header->batch == sent.header.batch);
  RC_ASSERT(!frame->Parse<PullHeader>());
}

RC_GTEST_PROP(FrameProperty, MangledIsRefusedOrReadWithinBounds, ()) {
  std::vector<char> bytes = Mangle(AnyFrame().bytes.view());
  // With a true length, the damage reaches the header's decoders.
  if (bytes.size() >= 4 && Below(8) > 0) StoreInteger<uint32_t>(bytes.data(), bytes.size() - 4);
  const auto frame = Frame::Decode({bytes.data(), bytes.size()});
  if (!frame.ok()) {
    RC_ASSERT(absl::IsInvalidArgument(frame.status()));
    return;
  }
  const char* end = frame->body().data() + frame->body().size();
  const std::string_view owned(end - bytes.size(), end);
  RC_ASSERT(Shows(frame->envelope().remark, owned));
  for (const auto& [key, value] : frame->fields()) {
    RC_ASSERT(Shows(key, owned) && Shows(value, owned));
  }
  if (const auto header = frame->Parse<SendHeader>()) RC_ASSERT(Shows(header->topic, owned));
}

TEST(Frame, RefusesANumberThatItsFieldCannotHold) {
  for (const auto& [number, fits] : std::map<std::string_view, bool>{
           {"2147483647", true}, {"2147483648", false}, {"", false}, {"1x", false}}) {
    sim::Buffer bytes;
    const Envelope envelope;
    FrameWriter writer(bytes, envelope);
    writer.Field("topic", "t");
    writer.Field("queueId", number);
    writer.Finish("");
    EXPECT_EQ(Frame::Decode(bytes.view())->Parse<QueueHeader>().has_value(), fits) << number;
  }
}

RC_GTEST_PROP(RecordProperty, RoundTripsAndMangledIsRefusedOrReadWithinBounds, ()) {
  constexpr int32_t kIpv6Flags = 16 | 32;
  const std::string body = AnyText();
  const std::string topic = AnyText().substr(0, 127);
  const std::string properties = AnyText();
  const Record record{Any<uint32_t>(),
                      Any<int32_t>(),
                      Any<int32_t>(),
                      Any<int64_t>(),
                      Any<int64_t>(),
                      Any<int32_t>() & ~kIpv6Flags,
                      Any<int64_t>(),
                      AnyAddress(),
                      Any<int64_t>(),
                      AnyAddress(),
                      Any<int32_t>(),
                      Any<int64_t>(),
                      body,
                      topic,
                      properties};
  sim::Buffer bytes;
  AppendRecord(bytes, record);
  RC_ASSERT(bytes.size() == record.size());
  bytes.Append("next");
  std::string_view rest = bytes.view();
  RC_ASSERT_FALSE(TakeRecord(rest) != record);
  RC_ASSERT(std::string(rest) == "next");
  rest = bytes.view().substr(0, Below(record.size()));
  RC_ASSERT(!TakeRecord(rest));

  const std::vector<char> mangled = Mangle(bytes.view());
  const std::string_view whole(mangled.data(), mangled.size());
  rest = whole;
  if (const std::optional<Record> other = TakeRecord(rest)) {
    const std::string_view taken = whole.substr(0, whole.size() - rest.size());
    RC_ASSERT(Shows(other->body, taken) && Shows(other->topic, taken));
    RC_ASSERT(Shows(property::Find(other->properties, property::kTags), taken));
    RC_ASSERT(Shows(other->properties, taken));
  } else {
    RC_ASSERT(rest.size() == whole.size());
  }
}

TEST(Record, TagCodeIsJavasHashOfUtf16) {
  EXPECT_EQ(TagCode("KEYS\1k\2"), 0);
  EXPECT_EQ(TagCode("TAGS\1中é"), 0x4e2d * 31 + 0xe9);
  EXPECT_EQ(TagCode("TAGS\1😀\2"), 0xd83d * 31 + 0xde00);
  EXPECT_EQ(TagCode("TAGS\1polygenelubricants"), INT32_MIN);
}

TEST(Record, OffsetIdIsTheHostAndTheOffsetInHex) {
  EXPECT_EQ(OffsetId({sim::kLoopback, 10911}, 0xa9f), "7F00000100002A9F0000000000000A9F");
}

}  // namespace
}  // namespace hotfire::broker
