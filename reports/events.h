// The events of a traced run: steps, decoded frames, appends and what the nodes log.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::reports {

inline constexpr uint32_t kNoPlace = UINT32_MAX;

// Its views last as long as the call that it is given to, or as its table.
struct Event {
  enum class Kind : uint8_t { kStep, kRequest, kReply, kAppend, kLog };

  sim::Duration at{0};
  Kind kind = Kind::kLog;
  uint32_t node = kNoPlace;
  uint32_t peer = kNoPlace;     // To whom a frame goes.
  uint32_t request = kNoPlace;  // Where in the table a reply's request is.
  std::string_view name;
  std::string_view detail;            // "topic=orders queueId=2"
  std::optional<sim::Duration> read;  // When the peer took the frame.
};

// Keeps a million events in little more room than their text.
class EventTable {
 public:
  // An event, and a message that it is about.
  struct Link {
    uint32_t event;
    uint32_t message;
  };

  // Yields its place.
  uint32_t Add(const Event& event, std::span<const uint32_t> messages);
  void MarkRead(uint32_t place, sim::Duration at) { rows_[place].read = at; }

  uint32_t size() const { return static_cast<uint32_t>(rows_.size()); }
  Event operator[](uint32_t place) const;
  const std::vector<std::string_view>& names() const { return names_; }
  uint32_t NameOf(uint32_t place) const { return rows_[place].name; }
  const std::deque<Link>& links() const { return links_; }

 private:
  struct Row {
    sim::Duration at;
    sim::Duration read;  // Negative until it is.
    const char* detail;
    uint32_t detail_size;
    uint32_t node;
    uint32_t peer;
    uint32_t request;
    uint16_t name;
    Event::Kind kind;
  };

  std::deque<Row> rows_;
  std::deque<std::string> details_;  // Blocks that never outgrow their room, and so never move.
  std::deque<Link> links_;
  std::map<std::string, uint16_t, std::less<>> name_places_;
  std::vector<std::string_view> names_;  // They show that map's keys.
};

}  // namespace hotfire::reports
