#include "hotfire/broker/server/broker.h"

#include "hotfire/broker/delay/levels.h"
#include "hotfire/broker/delay/timers.h"
#include "hotfire/broker/remoting/server.h"
#include "hotfire/broker/server/admin_processor.h"
#include "hotfire/broker/server/membership.h"
#include "hotfire/broker/server/producer_groups.h"
#include "hotfire/broker/server/pull_processor.h"
#include "hotfire/broker/server/send_processor.h"
#include "hotfire/broker/transaction/ends.h"
#include "hotfire/broker/transaction/scan.h"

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
        consumers_(host, options.settings),
        producers_(host),
        locks_(host),
        courier_(host, options.settings, options.advertised, store),
        levels_(courier_, metadata.delay_offsets()),
        timers_(courier_),
        ends_(courier_),
        scan_(courier_, metadata.offsets(), options.name,
              {.next_producer = [this](std::string_view group) { return producers_.Next(group); },
               .ensure_topic =
                   [this](std::string_view name) { return metadata_.EnsureTopic(name); }}),
        retries_(courier_, options, metadata, locks_),
        sends_(courier_, options, metadata, retries_, master_),
        pulls_(host, options, store, metadata, consumers_),
        admin_(host, options, store, metadata, consumers_),
        tasks_(host) {}

  sim::Task<sim::Status> Run() {
    if (!options_.is_slave()) {
      HOTFIRE_CO_TRY(co_await levels_.Start());
      HOTFIRE_CO_TRY(co_await timers_.Start());
      HOTFIRE_CO_TRY(co_await scan_.Start());
    }
    auto listener = host_.network().Listen(options_.port);
    HOTFIRE_CO_TRY(listener.status());
    if (!options_.is_slave()) {
      auto replication = host_.network().Listen(options_.replication_port);
      HOTFIRE_CO_TRY(replication.status());
      master_.Start(*std::move(replication));
    }
    const int32_t version = options_.settings.version.protocol_version;
    tasks_.Spawn(Serve(host_, *std::move(listener), *this, version));
    tasks_.Spawn(KeepSavingOffsets());
    tasks_.Spawn(metadata_.topics().KeepSaving(sim::Duration(0)));
    tasks_.Spawn(metadata_.groups().KeepSaving(sim::Duration(0)));
    tasks_.Spawn(
        metadata_.delay_offsets().KeepSaving(options_.settings.flush_delay_offset_interval));
    membership_.Join();
    host_.Log("serving");
    while (!co_await host_.stopping().Wait(host_.DeadlineIn(ConsumerGroups::kScanInterval))) {
      const sim::WallTime oldest = host_.WallClock() - options_.settings.channel_expired_timeout;
      consumers_.Expire(oldest);
      producers_.Expire(oldest);
    }
    co_await membership_.Leave();
    co_await scan_.Stop();
    co_await ends_.Stop();
    co_await levels_.Stop();
    co_return co_await timers_.Stop();
  }

  void OnRequest(const PeerPtr& peer, Frame request) override {
    switch (request.code()) {
      case request::kSend:
      case request::kSendV1:
      case request::kSendBatch:
        return sends_.OnSend(peer, std::move(request));
      case request::kSendBack:
        return retries_.OnSendBack(peer, std::move(request));
      case request::kEndTransaction:
        return ends_.OnEnd(peer, std::move(request));
      case request::kPull:
        return pulls_.OnPull(peer, std::move(request));
      case request::kQueryOffset:
        return pulls_.OnQueryOffset(*peer, request);
      case request::kUpdateOffset:
        return pulls_.OnUpdateOffset(*peer, request);
      case request::kMinOffset:
      case request::kMaxOffset:
        return pulls_.OnBoundRequest(*peer, request);
      case request::kLockQueues:
        return locks_.OnLock(*peer, request);
      case request::kUnlockQueues:
        return locks_.OnUnlock(*peer, request);
      case request::kHeartbeat:
        return OnHeartbeat(peer, request);
      case request::kUnregisterClient:
        return OnUnregister(*peer, request);
      case request::kConsumerList:
        return consumers_.OnListRequest(*peer, request);
      default:
        return admin_.OnRequest(peer, std::move(request));
    }
  }

  void OnClose(const Peer& peer) override {
    consumers_.OnClose(peer);
    producers_.OnClose(peer);
  }

 private:
  void OnHeartbeat(const PeerPtr& peer, Frame& request) {
    const std::optional<Heartbeat> heartbeat = DecodeHeartbeat(request.ReadBody());
    if (!heartbeat) return peer->RefuseAsMalformed(request);
    for (const std::string& group : heartbeat->producer_groups) producers_.Join(group, peer);
    for (const Heartbeat::Consumer& consumer : heartbeat->consumers) {
      if (metadata_.FindGroup(consumer.group) == nullptr) continue;
      const std::string retry_topic = RetryTopicOf(consumer.group);
      if (!consumer.broadcasting && !retry_topic.empty()) metadata_.AddTopic(retry_topic);
      consumers_.Join(consumer, heartbeat->client_id, peer);
    }
    peer->Reply(request, response::kSuccess);
  }

  void OnUnregister(Peer& peer, const Frame& request) {
    const auto header = peer.ParseOrRefuse<UnregisterClientHeader>(request);
    if (!header) return;
    producers_.Leave(header->producer_group, peer);
    consumers_.Leave(header->consumer_group, peer);
    peer.Reply(request, response::kSuccess);
  }

  sim::Task<> KeepSavingOffsets() {
    for (sim::Duration wait = kFirstSave;;
         wait = options_.settings.flush_consumer_offset_interval) {
      co_await host_.Sleep(wait);
      if (metadata_.offsets().is_saved()) continue;
      co_await host_.FaultPoint<"broker.saving-offsets">();
      (co_await metadata_.offsets().Save()).IgnoreError();  // The next round tries again.
    }
  }

  sim::Host& host_;
  const BrokerOptions& options_;
  Metadata& metadata_;
  ReplicationMaster master_;
  ReplicationSlave slave_;
  Membership membership_;
  ConsumerGroups consumers_;
  ProducerGroups producers_;
  QueueLocks locks_;
  Courier courier_;
  DelayLevels levels_;
  Timers timers_;
  TransactionEnds ends_;
  TransactionScan scan_;
  Retries retries_;
  SendProcessor sends_;
  PullProcessor pulls_;
  AdminProcessor admin_;
  sim::TaskGroup tasks_;
};

}  // namespace

sim::Task<sim::Status> RunBroker(sim::Host& host, const BrokerOptions& options) {
  Metadata metadata(host, options);
  HOTFIRE_CO_TRY(co_await metadata.Load());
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
