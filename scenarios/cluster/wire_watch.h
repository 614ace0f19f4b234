// Records what the frames on one client's connection to one broker mean: attempts to send, holds
// on queues, fetches and commits.
#pragma once

#include "hotfire/scenarios/cluster/lock_watch.h"
#include "hotfire/scenarios/cluster/pop_watch.h"
#include "hotfire/scenarios/cluster/seen_frame.h"

namespace hotfire::scenarios {

// What is known of a request, and then of its reply.
struct Exchange {
  int32_t request = 0;
  Duration sent{0};
  MessageId message = model::kNone;
  uint32_t messages = 0;  // That it sends, numbered from `message`.
  bool hands_back = false;
  uint32_t group = model::kNone;
  QueueId queue = model::kNone;
  uint32_t tenure = model::kNone;
  uint32_t commit = model::kNone;
  int64_t asked = 0;  // The offset of a pull, or the outcome of a transaction.

  int32_t response = 0;
  int64_t offset = 0;  // The one that the reply names.
  Duration answered{0};
  uint64_t turn = 0;

  PopWatch::Exchange pop;
  LockWatch::Exchange lock;
};

class WireWatch {
 public:
  using Exchange = scenarios::Exchange;

  WireWatch(Recorder& recorder, NodeId client, NodeId server)
      : recorder_(recorder),
        history_(recorder.history()),
        catalog_(recorder.catalog()),
        client_(client),
        server_(server),
        pops_(recorder, client, server),
        locks_(recorder, client, server) {}

  // A frame is sent, and later, unless it is lost, the other process reads it.
  Exchange OnRequestSent(const SeenFrame& frame, std::string_view bytes);
  void OnRequestRead(const Exchange& exchange);
  void OnReplySent(Exchange& exchange, const SeenFrame& frame, std::string_view bytes);
  void OnReplyRead(const Exchange& exchange);

 private:
  void Locate(Exchange& exchange, std::string_view group, const broker::QueueHeader& queue);
  void NoteSend(Exchange& exchange, const SeenFrame& frame, std::string_view bytes);
  void NoteHandBack(Exchange& exchange, std::string_view key);
  int32_t& OpenHandBacksOf(model::MessageId message);
  void NotePull(Exchange& exchange, const broker::PullHeader& pull);
  uint32_t TenureBehind(uint32_t latest, int64_t commit) const;
  void NoteCommit(Exchange& exchange, int64_t offset);
  void NoteEndOfQueue(const Exchange& reply);
  uint32_t BeginTenure(const Exchange& exchange, std::optional<int64_t> answer, int64_t start);

  Recorder& recorder_;
  model::History& history_;
  Catalog& catalog_;
  NodeId client_;
  NodeId server_;
  uint64_t last_read_event_ = 0;  // In which the server last read a request.
  PopWatch pops_;
  LockWatch locks_;
};

}  // namespace hotfire::scenarios
