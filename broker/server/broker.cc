#include "hotfire/broker/server/broker.h"

#include "hotfire/broker/remoting/server.h"
#include "hotfire/broker/server/membership.h"
#include "hotfire/broker/server/pull_processor.h"
#include "hotfire/broker/server/send_processor.h"

namespace hotfire::broker {
namespace {

constexpr sim::Duration kFirstSave = std::chrono::seconds(10);

// Everything that runs between the opening of the store and its closing.
class Broker final : public Service {
 public:
  Broker(sim::Host& host, const BrokerOptions& options, Store& store, Metadata& metadata)
      : host_(host),
        options_(options),
        metadata_(metadata),
        master_(host, options.settings, store),
        slave_(host, options.settings, store),
        membership_(host, options, metadata, slave_),
        groups_(host, options.settings),
        sends_(host, options, store, metadata, master_),
        pulls_(host, options, store, metadata, groups_),
        tasks_(host) {}

  sim::Task<sim::Status> Run() {
    auto listener = host_.network().Listen(options_.port);
    HOTFIRE_CO_TRY(listener.status());
    if (!options_.is_slave()) {
      auto replication = host_.network().Listen(options_.replication_port);
      HOTFIRE_CO_TRY(replication.status());
      master_.Start(*std::move(replication));
    }
    const int32_t version = options_.settings.version.protocol_version;
    tasks_.Spawn(Serve(host_, *std::move(listener), *this, version));
    tasks_.Spawn(KeepSaving());
    membership_.Join();
    host_.Log("serving");
    while (!co_await host_.stopping().Wait(host_.DeadlineIn(ConsumerGroups::kScanInterval))) {
      groups_.Expire();
    }
    co_await membership_.Leave();
    co_return absl::OkStatus();
  }

  void OnRequest(const PeerPtr& peer, Frame request) override {
    switch (request.code()) {
      case request::kSend:
      case request::kSendV1:
        return sends_.OnSend(peer, std::move(request));
      case request::kPull:
        return pulls_.OnPull(peer, std::move(request));
      case request::kQueryOffset:
        return pulls_.OnQueryOffset(*peer, request);
      case request::kUpdateOffset:
        return pulls_.OnUpdateOffset(*peer, request);
      case request::kMinOffset:
      case request::kMaxOffset:
        return pulls_.OnBoundRequest(*peer, request);
      case request::kHeartbeat:
        return groups_.OnHeartbeat(peer, request);
      case request::kUnregisterClient:
        return groups_.OnUnregister(*peer, request);
      case request::kConsumerList:
        return groups_.OnListRequest(*peer, request);
      case request::kAllTopics:
        return ReplyWith(*peer, request, EncodeTopics(metadata_.topics()));
      case request::kAllOffsets:
        return ReplyWith(*peer, request, EncodeOffsets(metadata_.offsets()));
      default:
        return peer->RefuseAsUnsupported(request);
    }
  }

  void OnClose(const Peer& peer) override { groups_.OnClose(peer); }

 private:
  static void ReplyWith(Peer& peer, const Frame& request, const sim::Buffer& body) {
    peer.Reply(request, response::kSuccess, NoFields{}, body.view());
  }

  sim::Task<> KeepSaving() {
    for (sim::Duration wait = kFirstSave;;
         wait = options_.settings.flush_consumer_offset_interval) {
      co_await host_.Sleep(wait);
      if (const sim::Status status = co_await metadata_.Save(); !status.ok()) {
        host_.Log("save-failed", "why", sim::MessageOf(status));
      }
    }
  }

  sim::Host& host_;
  const BrokerOptions& options_;
  Metadata& metadata_;
  ReplicationMaster master_;
  ReplicationSlave slave_;
  Membership membership_;
  ConsumerGroups groups_;
  SendProcessor sends_;
  PullProcessor pulls_;
  sim::TaskGroup tasks_;
};

}  // namespace

sim::Task<sim::Status> RunBroker(sim::Host& host, const BrokerOptions& options) {
  Metadata metadata(host);
  HOTFIRE_CO_TRY(co_await metadata.Load());
  for (const auto& [name, config] : options.topics) metadata.CreateTopic(name, config);
  Store store(host, options.settings);
  HOTFIRE_CO_TRY(co_await store.Open());

  sim::Status status;
  {
    Broker broker(host, options, store, metadata);
    status = co_await broker.Run();
  }
  status.Update(co_await metadata.Save());
  status.Update(co_await store.Close());
  co_return status;
}

}  // namespace hotfire::broker
