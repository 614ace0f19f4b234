// Serves consumers: pulls, which it holds until a message arrives, and requests about offsets.
#pragma once

#include "hotfire/broker/server/broker.h"
#include "hotfire/broker/server/consumer_groups.h"
#include "hotfire/broker/server/metadata.h"
#include "hotfire/broker/store/store.h"

namespace hotfire::broker {

inline constexpr int32_t kMostQueues = 65'536;  // Of one topic.

// If there is no such queue, refuses the request and yields null.
ConsumeQueue* FindQueue(Store& store, const Metadata& metadata, Peer& peer, const Frame& request,
                        const QueueHeader& name);

// Null if it can hold nothing. It may be one that the topic's config no longer counts.
const ConsumeQueue* PeekQueue(Store& store, const Metadata& metadata, const QueueHeader& name);

class PullProcessor {
 public:
  PullProcessor(sim::Host& host, const BrokerOptions& options, Store& store, Metadata& metadata,
                const ConsumerGroups& groups)
      : host_(host),
        options_(options),
        store_(store),
        metadata_(metadata),
        groups_(groups),
        started_(host.Now()),
        tasks_(host) {}

  void OnPull(const PeerPtr& peer, Frame request);
  void OnQueryOffset(Peer& peer, const Frame& request);
  void OnUpdateOffset(Peer& peer, const Frame& request);
  // For a queue's least or greatest offset.
  void OnBoundRequest(Peer& peer, const Frame& request);

 private:
  struct Admission {
    ConsumeQueue& queue;
    int32_t topic_sys_flag;
    int32_t group_sys_flag;
  };

  struct Pull {
    PeerPtr peer;
    Frame request;
    PullHeader header;
    ConsumeQueue& queue;
    SelectionPtr selection;
    int32_t topic_sys_flag;
    int32_t group_sys_flag;
  };

  // These refuse the request if they yield null.
  std::optional<Admission> Admit(Peer& peer, const Frame& request, const PullHeader& header);
  SelectionPtr SelectionOf(Peer& peer, const Frame& request, const PullHeader& header) const;

  sim::Instant EndOfHold(int64_t millis) const;
  // Answers, and yields true, if the group must go on from elsewhere than `offset`.
  bool Redirect(const Pull& pull, int64_t offset);
  void Reply(const Pull& pull, int32_t code, int64_t next, std::string_view records = {});
  sim::Task<> Answer(Pull pull);

  sim::Host& host_;
  const BrokerOptions& options_;
  Store& store_;
  Metadata& metadata_;
  const ConsumerGroups& groups_;
  sim::Instant started_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
