// Remoting frames, with the header in either serialisation: JSON or RocketMQ's binary one.
// A header's own fields are a struct of headers.h, which lists them once for both directions.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "hotfire/broker/protocol/json.h"
#include "hotfire/sim/runtime/buffer.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::broker {

inline constexpr size_t kMaxFrameSize = 16 << 20;

// What every header holds.
struct Envelope {
  static constexpr int32_t kResponse = 1;
  static constexpr int32_t kOneWay = 2;

  bool operator==(const Envelope&) const = default;
  bool is_response() const { return (flag & kResponse) != 0; }
  bool is_one_way() const { return (flag & kOneWay) != 0; }

  int32_t code = 0;
  int32_t version = 0;
  int32_t opaque = 0;
  int32_t flag = 0;
  bool binary = false;
  std::string_view language = "CPP";
  std::string_view remark;
};

// Marks a field that may be absent: visit("bname", broker_name, kMayLack).
inline constexpr bool kMayLack = true;

struct NoFields {
  static void Fields(auto& /*self*/, auto /*visit*/) {}
};

// A received frame. It owns the bytes that its views show, and a move leaves them valid.
class Frame {
 public:
  struct Field {
    std::string_view key;
    std::string_view value;
  };

  // The size of the frame that begins with these four bytes, them included.
  static size_t SizeOf(std::string_view prefix);

  enum class Keep { kAll, kHeader };

  // `bytes` is one whole frame. Fails with kInvalidArgument.
  static sim::StatusOr<Frame> Decode(std::string_view bytes, Keep keep = Keep::kAll);

  const Envelope& envelope() const { return envelope_; }
  int32_t code() const { return envelope_.code; }
  size_t size() const { return bytes_.size(); }
  std::span<const Field> fields() const { return fields_; }
  std::string_view body() const { return {body_.data(), body_.size()}; }
  // Reading changes the body's bytes, so it can be read once.
  JsonReader ReadBody() { return JsonReader(body_); }

  // None if a field is missing or malformed.
  template <typename Header>
  [[gnu::flatten]] std::optional<Header> Parse() const {
    Header header;
    bool ok = true;
    size_t next = 0;
    Header::Fields(header, [&](std::string_view key, auto& value, bool may_lack = false) {
      const Field* field = Find(key, next);
      ok &= field == nullptr ? may_lack : Convert(field->value, value);
    });
    return ok ? std::optional(header) : std::nullopt;
  }

  // A field's text as its value. False if it is malformed.
  static bool Convert(std::string_view text, std::string_view& value) {
    value = text;
    return true;
  }
  static bool Convert(std::string_view text, int64_t& value);
  static bool Convert(std::string_view text, int32_t& value);
  static bool Convert(std::string_view text, bool& value);
  static bool Convert(std::string_view text, std::optional<int32_t>& value) {
    return Convert(text, value.emplace());
  }

 private:
  bool DecodeJson(std::span<char> header);
  bool DecodeBinary(std::string_view header);
  // The fields before `next` have been asked for. If the sender kept our order, this one follows.
  [[gnu::always_inline]] const Field* Find(std::string_view key, size_t& next) const {
    if (next == fields_.size()) return nullptr;
    return fields_[next].key == key ? &fields_[next++] : Search(key, next);
  }
  const Field* Search(std::string_view key, size_t from) const;

  sim::Buffer bytes_;
  Envelope envelope_;
  std::vector<Field, sim::PoolAllocator<Field>> fields_;
  std::span<char> body_;
};

// Appends one frame to a buffer: any number of calls of Field, then Finish.
class FrameWriter {
 public:
  FrameWriter(sim::Buffer& out, const Envelope& envelope);

  void Field(std::string_view key, std::string_view value);
  void Field(std::string_view key, int64_t value);
  void Finish(std::string_view body);

 private:
  void BinaryField(std::string_view key, std::string_view value);

  sim::Buffer& out_;
  const Envelope& envelope_;
  JsonWriter json_;
  size_t frame_begin_;
  size_t fields_begin_ = 0;
};

template <typename Header>
void EncodeFrame(sim::Buffer& out, const Envelope& envelope, const Header& header,
                 std::string_view body) {
  constexpr size_t kRoomForHeader = 768;
  out.Reserve(kRoomForHeader + body.size());
  FrameWriter writer(out, envelope);
  Header::Fields(header, [&]<typename T>(std::string_view key, T value, bool may_lack = false) {
    if (may_lack && value == T{}) return;
    if constexpr (std::is_same_v<T, bool>) {
      writer.Field(key, value ? "true" : "false");
    } else if constexpr (std::is_same_v<T, std::optional<int32_t>>) {
      writer.Field(key, *value);
    } else {
      writer.Field(key, value);
    }
  });
  writer.Finish(body);
}

}  // namespace hotfire::broker
