// Reads one client's connection to a broker. Nothing in a frame is trusted.
#pragma once

#include "hotfire/broker/pop/messages.h"
#include "hotfire/scenarios/observe/observer.h"
#include "hotfire/scenarios/observe/positions.h"

namespace hotfire::scenarios {

class BrokerWatch final : public Observer::Connection {
 public:
  // Until a heartbeat names the client, it goes by `number`.
  BrokerWatch(Notebook& notebook, Positions& positions, NodeId server, uint64_t number);

  void OnFrame(sim::Direction direction, std::string_view bytes, bool dropped) override;

 private:
  using Event = observed::Event;
  using Name = observed::Name;

  static constexpr int32_t kLitePull = 361;

  // What is kept of a request until its reply.
  struct Asked {
    int32_t code = 0;
    Event place;
    // The events that await its result.
    size_t first = 0;
    size_t count = 0;
    std::optional<std::string> filter;  // A pull's own.
    bool sql = false;
    std::vector<std::pair<Name, Name>> acks;  // Each is a group and an id.
    uint32_t rivals = 0;  // Later requests with the same opaque. No reply can then be matched.
  };

  void OnRequest(const broker::Frame& frame, std::string_view bytes, bool dropped);
  void Read(const broker::Frame& frame, std::string_view bytes, Asked& asked);
  void OnReply(const broker::Frame& frame, std::string_view body, bool dropped);
  void NoteHeartbeat(std::string_view bytes);
  void NoteLocks(std::string_view bytes);
  void NoteAdministration(const broker::Frame& frame);
  Event EventOf(observed::Kind kind);
  Event PlaceOf(std::string_view group, const broker::QueueHeader& queue, int64_t offset);

  // In watch_producers.cc.
  static bool IsSend(int32_t code);
  void NoteSend(const broker::Frame& frame, std::string_view body, Asked& asked, bool dropped);
  void NoteStaging(std::string_view properties, Event& send);
  bool NoteSentToRetry(const broker::SendHeader& header, Asked& asked);
  void NoteSent(const broker::Frame& reply, const Asked& asked);
  void NoteCheck(const broker::Frame& frame, std::string_view body);
  void NoteEnd(const broker::Frame& frame);

  // In watch_consumers.cc.
  void NotePull(const broker::Frame& frame, Asked& asked);
  void NotePulled(const broker::Frame& reply, std::string_view body, const Asked& asked);
  void NoteCommit(const Event& place, Asked& asked);
  std::optional<Event> DeliveryOf(const broker::Record& record, const Event& place);
  void NoteSendBack(const broker::Frame& frame, Asked& asked);
  void NotePop(const broker::Frame& frame, Asked& asked);
  void NotePopped(std::string_view body, const Asked& asked);
  void NoteAcks(const broker::Frame& frame, std::string_view bytes, Asked& asked);
  void NoteAcked(const Asked& asked);
  void NoteNewInvisibleTime(const broker::Frame& frame);
  Name FindPopped(std::string_view group, const broker::QueueHeader& queue, int64_t offset) const;

  Notebook& notebook_;
  Positions& positions_;
  NodeId server_;
  uint64_t number_;
  Name broker_;
  Name client_ = 0;
  absl::flat_hash_set<Name> pushing_;          // The groups in which it is a push consumer.
  absl::flat_hash_map<int32_t, Asked> asked_;  // By opaque.
  std::vector<Event> deliveries_;
};

}  // namespace hotfire::scenarios
