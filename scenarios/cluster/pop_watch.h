// Records what simple consumers' frames, and the checkpoints and acks in a master's log, mean.
#pragma once

#include "hotfire/broker/pop/messages.h"
#include "hotfire/model/store_format.h"
#include "hotfire/scenarios/cluster/recorder.h"
#include "hotfire/scenarios/cluster/seen_frame.h"

namespace hotfire::scenarios {

// For one client's connection to one broker.
class PopWatch {
 public:
  // What is known of a request.
  struct Exchange {
    uint32_t group = model::kNone;  // Of a pop.
    Duration sent{0};
    Duration invisible{0};
    uint32_t ack = model::kNone;  // In the history's `ack_requests`.
  };

  PopWatch(Recorder& recorder, NodeId client, NodeId server)
      : recorder_(recorder), client_(client), server_(server) {}

  // Each passes over the frames of other requests.
  Exchange OnRequestSent(const SeenFrame& frame);
  void OnRequestRead(const Exchange& exchange);
  void OnReplySent(const Exchange& exchange, const SeenFrame& frame, std::string_view bytes);

 private:
  uint32_t NoteAck(const broker::AckHeader& ack, std::optional<Duration> invisible);
  void NoteHandouts(const Exchange& pop, const broker::Frame& reply);

  Recorder& recorder_;
  NodeId client_;
  NodeId server_;
};

// The pop or the renewal that a receipt of this group's names.
model::Claim ClaimOf(Recorder& recorder, uint32_t group, const broker::Receipt& receipt);

// Notes the record that is about to join the history's appends, if it is a checkpoint or an ack.
void NoteReviveRecord(Recorder& recorder, uint32_t shard, const model::RecordLabel& label,
                      std::string_view bytes);

}  // namespace hotfire::scenarios
