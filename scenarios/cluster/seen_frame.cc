#include "hotfire/scenarios/cluster/seen_frame.h"

#include <charconv>
#include <cstring>

#include "hotfire/broker/protocol/bytes.h"

namespace hotfire::scenarios {
namespace {

[[gnu::always_inline]] inline void Skip(std::string_view& text, std::string_view expected) {
  HOTFIRE_ASSERT(text.starts_with(expected));
  text.remove_prefix(expected.size());
}

int32_t TakeNumber(std::string_view& text) {
  int32_t number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  HOTFIRE_ASSERT(error == std::errc());
  text.remove_prefix(stop - text.data());
  return number;
}

// What follows the fields. A remark may hold a brace, but no bare quote.
std::string_view AfterFields(std::string_view header) {
  for (size_t end = header.size() - 1;;) {
    const auto* brace = static_cast<const char*>(memrchr(header.data(), '}', end));
    HOTFIRE_ASSERT(brace != nullptr);
    end = brace - header.data();
    if (header.substr(end).starts_with(R"(},"flag":)")) return header.substr(end);
  }
}

}  // namespace

SeenFrame::SeenFrame(std::string_view bytes) : bytes_(bytes) {
  const auto type_and_size = broker::LoadInteger<uint32_t>(&bytes[4]);
  std::string_view header = bytes.substr(8, type_and_size & 0xffffff);
  envelope_.binary = type_and_size >> 24 != 0;
  if (envelope_.binary) {
    broker::ByteReader in(header);
    envelope_.code = in.Read<int16_t>();
    in.Bytes(3);  // The language and version.
    envelope_.opaque = in.Read<int32_t>();
    envelope_.flag = in.Read<int32_t>();
    return;
  }
  Skip(header, R"({"code":)");
  envelope_.code = TakeNumber(header);
  Skip(header, R"(,"extFields":{)");
  fields_ = header;
  header = AfterFields(header);
  Skip(header, R"(},"flag":)");
  envelope_.flag = TakeNumber(header);
  Skip(header, R"(,"language":"CPP","opaque":)");
  envelope_.opaque = TakeNumber(header);
}

const broker::Frame& SeenFrame::DecodeHeader() const {
  return decoded_.emplace(broker::Frame::Decode(bytes_, broker::Frame::Keep::kHeader).value());
}

broker::JsonReader SeenFrame::ReadFields() const {
  copy_.Clear();
  copy_.Append(fields_);
  return broker::JsonReader({copy_.data(), copy_.size()});
}

[[gnu::flatten]] std::string_view SeenFrame::NextValue(broker::JsonReader& json) {
  const std::string_view value = json.Text();
  json.Take(',');
  return value;
}

}  // namespace hotfire::scenarios
