// What Raft nodes send each other, and how that and their log's records are framed. Each node
// opens one connection to every other, and has at most one request on it at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/broker/protocol/bytes.h"

namespace hotfire::broker::raft {

struct Entry {
  bool operator==(const Entry&) const = default;

  uint64_t term = 0;
  std::string command;  // Empty if a leader wrote it only to see it committed.
};

// A place in a log, whose indexes start at 1. The greater of two ends is the more up to date.
struct Position {
  auto operator<=>(const Position&) const = default;

  uint64_t term = 0;
  uint64_t index = 0;
};

struct Request {
  enum class Kind : uint8_t { kPreVote, kVote, kAppend, kSnapshot };

  Kind kind = Kind::kAppend;
  uint32_t from = 0;
  uint64_t term = 0;  // In a pre-vote, the term before the one that it would stand in.
  Position position;  // A candidate's last entry, or the one before `entries`.
  uint64_t commit = 0;
  bool admits = false;      // The learner may vote from now on.
  bool hands_over = false;  // The follower is to stand for election at once.
  std::string note;
  std::string snapshot;  // The state at `position`.
  std::vector<Entry> entries;
};

struct Reply {
  uint64_t term = 0;
  bool accepted = false;
  bool votes = false;
  uint64_t matched = 0;  // Up to here its log is the leader's.
  uint64_t rank = 0;
};

// A frame is crc:4, size:4 and a payload.
inline constexpr size_t kFrameHeaderSize = 8;
inline constexpr size_t kMaxPayloadSize = 64 << 20;

void SealFrame(sim::Buffer& frame);

// Has write(out) make the payload.
template <typename Write>
sim::Buffer MakeFrame(Write write) {
  sim::Buffer frame;
  frame.Extend(kFrameHeaderSize);
  write(frame);
  SealFrame(frame);
  return frame;
}

// Takes a whole, sound frame off the front, and yields its payload.
std::optional<std::string_view> TakeFrame(std::string_view& bytes);

void AppendText(sim::Buffer& out, std::string_view text);
void AppendEntry(sim::Buffer& out, const Entry& entry);
// All that are left.
std::vector<Entry> ReadEntries(ByteReader& in);

// These make frames, and read payloads.
sim::Buffer Encode(const Request& request);
sim::Buffer Encode(const Reply& reply);
std::optional<Request> DecodeRequest(std::string_view payload);
std::optional<Reply> DecodeReply(std::string_view payload);

}  // namespace hotfire::broker::raft
