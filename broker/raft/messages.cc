#include "hotfire/broker/raft/messages.h"

#include "hotfire/broker/protocol/record.h"

namespace hotfire::broker::raft {

void SealFrame(sim::Buffer& frame) {
  StoreInteger<uint32_t>(frame.data() + 4, frame.size() - kFrameHeaderSize);
  StoreInteger<uint32_t>(frame.data(), Crc(frame.view().substr(4)));
}

std::optional<std::string_view> TakeFrame(std::string_view& bytes) {
  ByteReader in(bytes);
  const auto crc = in.Read<uint32_t>();
  const std::string_view payload = in.Counted<uint32_t>();
  if (!in.ok() || crc != Crc(bytes.substr(4, 4 + payload.size()))) return std::nullopt;
  bytes.remove_prefix(kFrameHeaderSize + payload.size());
  return payload;
}

void AppendText(sim::Buffer& out, std::string_view text) {
  AppendInteger<uint32_t>(out, text.size());
  out.Append(text);
}

void AppendEntry(sim::Buffer& out, const Entry& entry) {
  AppendInteger<uint64_t>(out, entry.term);
  AppendText(out, entry.command);
}

std::vector<Entry> ReadEntries(ByteReader& in) {
  std::vector<Entry> entries;
  while (!in.empty()) entries.push_back({in.Read<uint64_t>(), std::string(in.Counted<uint32_t>())});
  return entries;
}

sim::Buffer Encode(const Request& request) {
  return MakeFrame([&](sim::Buffer& out) {
    AppendInteger<uint8_t>(out, request.kind);
    AppendInteger<uint32_t>(out, request.from);
    AppendInteger<uint64_t>(out, request.term);
    AppendInteger<uint64_t>(out, request.position.term);
    AppendInteger<uint64_t>(out, request.position.index);
    AppendInteger<uint64_t>(out, request.commit);
    AppendInteger<uint8_t>(out, request.admits);
    AppendInteger<uint8_t>(out, request.hands_over);
    AppendText(out, request.note);
    AppendText(out, request.snapshot);
    for (const Entry& entry : request.entries) AppendEntry(out, entry);
  });
}

std::optional<Request> DecodeRequest(std::string_view payload) {
  ByteReader in(payload);
  Request request{.kind = static_cast<Request::Kind>(in.Read<uint8_t>()),
                  .from = in.Read<uint32_t>(),
                  .term = in.Read<uint64_t>(),
                  .position = {in.Read<uint64_t>(), in.Read<uint64_t>()},
                  .commit = in.Read<uint64_t>(),
                  .admits = in.Read<uint8_t>() != 0,
                  .hands_over = in.Read<uint8_t>() != 0,
                  .note = std::string(in.Counted<uint32_t>()),
                  .snapshot = std::string(in.Counted<uint32_t>()),
                  .entries = ReadEntries(in)};
  if (!in.ok() || request.kind > Request::Kind::kSnapshot) return std::nullopt;
  return request;
}

sim::Buffer Encode(const Reply& reply) {
  return MakeFrame([&](sim::Buffer& out) {
    AppendInteger<uint64_t>(out, reply.term);
    AppendInteger<uint8_t>(out, reply.accepted);
    AppendInteger<uint8_t>(out, reply.votes);
    AppendInteger<uint64_t>(out, reply.matched);
    AppendInteger<uint64_t>(out, reply.rank);
  });
}

std::optional<Reply> DecodeReply(std::string_view payload) {
  ByteReader in(payload);
  const Reply reply{in.Read<uint64_t>(), in.Read<uint8_t>() != 0, in.Read<uint8_t>() != 0,
                    in.Read<uint64_t>(), in.Read<uint64_t>()};
  return in.ok() && in.empty() ? std::optional(reply) : std::nullopt;
}

}  // namespace hotfire::broker::raft
