// Records what the frames between a broker and a controller say: who is master, who is in the
// SyncStateSet, and when the master heard so.
#pragma once

#include "hotfire/scenarios/cluster/recorder.h"
#include "hotfire/scenarios/cluster/seen_frame.h"

namespace hotfire::scenarios {

// What all such connections share.
struct Government {
  struct Group {
    absl::flat_hash_map<int64_t, model::SyncSet::Identity> identities;  // By broker id.
    int64_t master_id = 0;
    int32_t epoch = 0;
    // Positions in the History's lists.
    std::optional<size_t> election;
    std::optional<size_t> sync_set;
    std::optional<size_t> masters_set;  // The latest that held the latest master.
  };

  bool has_masters() const { return std::ranges::all_of(groups, &Group::master_id); }

  std::vector<Group> groups;     // By shard.
  NodeId leader = model::kNone;  // The controller that last answered as such.
};

class ControlWatch {
 public:
  // What is known of a request, and then of its reply.
  struct Exchange {
    int32_t request = 0;
    std::optional<size_t> election;  // That it tells the master of.
    std::optional<size_t> sync_set;
  };

  ControlWatch(Recorder& recorder, Government& government, NodeId broker, NodeId controller)
      : recorder_(recorder),
        history_(recorder.history()),
        government_(government),
        broker_(broker),
        controller_(controller),
        shard_(recorder.node(broker).group) {}

  Exchange OnRequestSent(const SeenFrame& frame, std::string_view bytes);
  void OnRequestRead(const Exchange& exchange) { OnReplyRead(exchange); }
  void OnReplySent(Exchange& exchange, const SeenFrame& frame, std::string_view bytes);
  void OnReplyRead(const Exchange& exchange);

 private:
  Government::Group& group() { return government_.groups[shard_]; }
  void NoteMaster(Exchange& exchange, const SeenFrame& frame, std::string_view bytes);
  void NoteSet(Exchange& exchange, int32_t epoch, std::string_view bytes);

  Recorder& recorder_;
  model::History& history_;
  Government& government_;
  NodeId broker_;
  NodeId controller_;
  uint32_t shard_;
};

}  // namespace hotfire::scenarios
