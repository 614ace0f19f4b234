#include "hotfire/broker/protocol/frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "hotfire/broker/protocol/bytes.h"

namespace hotfire::broker {
namespace {

constexpr size_t kPrefixSize = 8;  // The frame's length, then the header's type and length.
// Far above any real header. Each field takes more memory than it does bytes on the wire.
constexpr size_t kMostFields = 256;

// By their codes in a binary header.
constexpr auto kLanguages =
    std::to_array<std::string_view>({"JAVA", "CPP", "DOTNET", "PYTHON", "DELPHI", "ERLANG", "RUBY",
                                     "OTHER", "HTTP", "GO", "PHP", "OMS", "RUST"});

}  // namespace

size_t Frame::SizeOf(std::string_view prefix) {
  HOTFIRE_ASSERT(prefix.size() >= 4);
  return size_t{4} + LoadInteger<uint32_t>(&prefix[0]);
}

sim::StatusOr<Frame> Frame::Decode(std::string_view bytes, Keep keep) {
  if (bytes.size() < kPrefixSize || SizeOf(bytes) != bytes.size()) {
    return absl::InvalidArgumentError("a frame's length is wrong");
  }
  const auto type_and_size = LoadInteger<uint32_t>(&bytes[4]);
  const uint32_t type = type_and_size >> 24;
  const size_t header_size = type_and_size & 0xffffff;
  if (type > 1 || header_size > bytes.size() - kPrefixSize) {
    return absl::InvalidArgumentError("a header's type or length is wrong");
  }
  if (keep == Keep::kHeader) bytes = bytes.substr(0, kPrefixSize + header_size);
  Frame frame;
  frame.bytes_.Append(bytes);
  frame.fields_.reserve(16);
  const std::span<char> rest = std::span(frame.bytes_.data(), bytes.size()).subspan(kPrefixSize);
  frame.body_ = rest.subspan(header_size);
  frame.envelope_.binary = type == 1;
  const bool ok = type == 1 ? frame.DecodeBinary({rest.data(), header_size})
                            : frame.DecodeJson(rest.first(header_size));
  if (!ok) return absl::InvalidArgumentError("a header is malformed");
  return frame;
}

[[gnu::flatten]] bool Frame::DecodeJson(std::span<char> header) {
  JsonReader json(header);
  bool in_range = true;
  const auto member = [&](std::string_view key) {
    int32_t* const number = key == "code"      ? &envelope_.code
                            : key == "flag"    ? &envelope_.flag
                            : key == "opaque"  ? &envelope_.opaque
                            : key == "version" ? &envelope_.version
                                               : nullptr;
    if (number != nullptr) {
      in_range &= Convert(json.Text(), *number);
    } else if (key == "extFields") {
      json.Object([&](std::string_view name) {
        in_range &= fields_.size() < kMostFields;
        if (!in_range) return;
        // Filled where it lies: a copy would stall on the stores that made it.
        Field& field = fields_.emplace_back();
        field.key = name;
        field.value = json.Text();
      });
    } else if (key == "language") {
      envelope_.language = json.Text();
    } else if (key == "remark") {
      envelope_.remark = json.Text();
    }
  };
  json.Object(member, "code", "extFields", "flag", "language", "opaque", "serializeTypeCurrentRPC",
              "version");
  return json.Finish() && in_range;
}

bool Frame::DecodeBinary(std::string_view header) {
  ByteReader in(header);
  envelope_.code = in.Read<int16_t>();
  const auto language = in.Read<uint8_t>();
  envelope_.language = language < kLanguages.size() ? kLanguages[language] : "OTHER";
  envelope_.version = in.Read<int16_t>();
  envelope_.opaque = in.Read<int32_t>();
  envelope_.flag = in.Read<int32_t>();
  envelope_.remark = in.Counted<uint32_t>();
  ByteReader fields(in.Counted<uint32_t>());
  while (!fields.empty()) {
    if (fields_.size() == kMostFields) return false;
    Field& field = fields_.emplace_back();
    field.key = fields.Counted<uint16_t>();
    field.value = fields.Counted<uint32_t>();
  }
  return in.ok() && fields.ok();
}

const Frame::Field* Frame::Search(std::string_view key, size_t from) const {
  for (const Field& field : fields().subspan(from)) {
    // Some headers' keys are all one letter long, which is compared without a call.
    if (field.key.starts_with(key.front()) && field.key == key) return &field;
  }
  return nullptr;
}

bool Frame::Convert(std::string_view text, int64_t& value) {
  const std::optional<int64_t> number = ParseInteger(text);
  value = number.value_or(0);
  return number.has_value();
}

bool Frame::Convert(std::string_view text, int32_t& value) {
  const std::optional<int64_t> number = ParseInteger(text);
  value = static_cast<int32_t>(number.value_or(0));
  return number == value;
}

bool Frame::Convert(std::string_view text, bool& value) {
  value = text == "true";
  return true;
}

FrameWriter::FrameWriter(sim::Buffer& out, const Envelope& envelope)
    : out_(out), envelope_(envelope), json_(out), frame_begin_(out.size()) {
  out_.Extend(kPrefixSize);
  if (!envelope.binary) {
    json_.Verbatim(R"({"code":)").Integer(envelope.code).Verbatim(R"(,"extFields":{)");
    return;
  }
  AppendInteger<int16_t>(out_, envelope.code);
  AppendInteger<uint8_t>(out_,
                         std::ranges::find(kLanguages, envelope.language) - kLanguages.begin());
  AppendInteger<int16_t>(out_, envelope.version);
  AppendInteger<int32_t>(out_, envelope.opaque);
  AppendInteger<int32_t>(out_, envelope.flag);
  AppendInteger<uint32_t>(out_, envelope.remark.size());
  out_.Append(envelope.remark);
  out_.Extend(4);
  fields_begin_ = out_.size();
}

void FrameWriter::BinaryField(std::string_view key, std::string_view value) {
  AppendInteger<uint16_t>(out_, key.size());
  out_.Append(key);
  AppendInteger<uint32_t>(out_, value.size());
  out_.Append(value);
}

void FrameWriter::Field(std::string_view key, std::string_view value) {
  if (envelope_.binary) return BinaryField(key, value);
  json_.PlainKey(key).String(value);
}

void FrameWriter::Field(std::string_view key, int64_t value) {
  if (envelope_.binary) {
    const fmt::format_int digits(value);
    return BinaryField(key, {digits.data(), digits.size()});
  }
  json_.PlainKey(key).QuotedInteger(value);
}

void FrameWriter::Finish(std::string_view body) {
  if (envelope_.binary) {
    StoreInteger<uint32_t>(out_.data() + fields_begin_ - 4, out_.size() - fields_begin_);
  } else {
    json_.Verbatim(R"(},"flag":)").Integer(envelope_.flag);
    json_.Verbatim(R"(,"language":)").String(envelope_.language);
    json_.Verbatim(R"(,"opaque":)").Integer(envelope_.opaque);
    if (!envelope_.remark.empty()) json_.PlainKey("remark").String(envelope_.remark);
    json_.Verbatim(R"(,"serializeTypeCurrentRPC":"JSON","version":)");
    json_.Integer(envelope_.version).End('}');
  }
  const size_t header_size = out_.size() - frame_begin_ - kPrefixSize;
  out_.Append(body);
  char* prefix = out_.data() + frame_begin_;
  StoreInteger<uint32_t>(prefix, out_.size() - frame_begin_ - 4);
  StoreInteger<uint32_t>(prefix + 4, header_size | (envelope_.binary ? 1U << 24 : 0));
}

}  // namespace hotfire::broker
