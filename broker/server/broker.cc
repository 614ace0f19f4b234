#include "hotfire/broker/server/broker.h"

#include "hotfire/broker/delay/levels.h"
#include "hotfire/broker/delay/timers.h"
#include "hotfire/broker/replication/master.h"
#include "hotfire/broker/server/dispatcher.h"
#include "hotfire/broker/server/failover.h"
#include "hotfire/broker/transaction/scan.h"

namespace hotfire::broker {
namespace {

constexpr sim::Duration kFirstSave = std::chrono::seconds(10);

// Everything that runs between the opening of the store and its closing.
class Broker final : private Service, private Duties {
 public:
  Broker(sim::Host& host, BrokerOptions& options, Store& store, Metadata& metadata)
      : host_(host),
        options_(options),
        metadata_(metadata),
        master_(host, options.settings, store),
        slave_(host, options.settings, store),
        membership_(host, options, metadata, slave_,
                    [this](Caller& caller, sim::Address master) {
                      return dispatcher_.pop().CopyModes(caller, master);
                    }),
        courier_(host, options.settings, options.advertised, store),
        levels_(courier_, metadata.delay_offsets()),
        timers_(courier_),
        ends_(courier_),
        failover_(options.settings.enable_controller_mode
                      ? std::make_unique<Failover>(host, options, store, metadata,
                                                   timers_.progress(), membership_,
                                                   static_cast<Duties&>(*this))
                      : nullptr),
        dispatcher_(courier_, options, metadata, ends_,
                    failover_ ? failover_->replicas() : master_),
        scan_(courier_, metadata.offsets(), options.name,
              {.next_producer =
                   [this](std::string_view group) { return dispatcher_.producers().Next(group); },
               .ensure_topic =
                   [this](std::string_view name) { return metadata_.EnsureTopic(name); }}),
        tasks_(host) {}

  ~Broker() override {
    // Their tasks may be inside parts that are destroyed before they are.
    if (failover_) failover_->Cancel();
    membership_.Cancel();
  }

  sim::Task<sim::Status> Run() {
    const bool leads = !options_.is_slave();
    if (leads || failover_) HOTFIRE_CO_TRY(co_await timers_.Load());
    HOTFIRE_CO_TRY(co_await dispatcher_.pop().Load());
    if (leads) HOTFIRE_CO_TRY(co_await StartDuties());
    auto listener = host_.network().Listen(options_.port);
    HOTFIRE_CO_TRY(listener.status());
    if (failover_) HOTFIRE_CO_TRY(co_await failover_->Start());
    if (leads) {
      auto replication = host_.network().Listen(options_.replication_port);
      HOTFIRE_CO_TRY(replication.status());
      master_.Start(*std::move(replication));
    }
    const int32_t version = options_.settings.version.protocol_version;
    tasks_.Spawn(Serve(host_, *std::move(listener), *this, version));
    // Apache's second port, where its slaves fetch topics. Nothing else needs it, so it may be
    // taken.
    if (auto vip = host_.network().Listen(options_.port - 2); vip.ok()) {
      tasks_.Spawn(Serve(host_, *std::move(vip), *this, version));
    }
    tasks_.Spawn(KeepSavingOffsets());
    tasks_.Spawn(metadata_.topics().KeepSaving(sim::Duration(0)));
    tasks_.Spawn(metadata_.groups().KeepSaving(sim::Duration(0)));
    tasks_.Spawn(
        metadata_.delay_offsets().KeepSaving(options_.settings.flush_delay_offset_interval));
    if (!failover_) membership_.Join();
    host_.Log("serving");
    while (!co_await host_.stopping().Wait(host_.DeadlineIn(ConsumerGroups::kScanInterval))) {
      dispatcher_.Expire(host_.WallClock() - options_.settings.channel_expired_timeout);
    }
    if (failover_) co_await failover_->Stop();
    co_await membership_.Leave();
    co_return co_await StopDuties();
  }

 private:
  void OnRequest(const PeerPtr& peer, Frame request) override {
    if (failover_ && failover_->OnRequest(*peer, request)) return;
    dispatcher_.OnRequest(peer, std::move(request));
  }
  void OnResponse(const Peer& peer, Frame response) override {
    dispatcher_.OnResponse(peer, std::move(response));
  }
  void OnClose(const Peer& peer) override { dispatcher_.OnClose(peer); }

  sim::Task<sim::Status> StartDuties() override {
    HOTFIRE_CO_TRY(co_await levels_.Start());
    Reviver::HasFired has_fired = std::bind_front(&Timers::HasFired, &timers_);
    HOTFIRE_CO_TRY(co_await dispatcher_.pop().Start(std::move(has_fired)));
    HOTFIRE_CO_TRY(co_await timers_.Start());
    ends_.Resume();
    co_return co_await scan_.Start();
  }

  sim::Task<sim::Status> StopDuties() override {
    co_await scan_.Stop();
    co_await ends_.Stop();
    co_await levels_.Stop();
    sim::Status status = co_await dispatcher_.pop().Stop();
    status.Update(co_await timers_.Stop());
    co_return status;
  }

  sim::Task<> FlushDuties() override {
    co_await ends_.Stop();
    ends_.Resume();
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
  Courier courier_;
  DelayLevels levels_;
  Timers timers_;
  TransactionEnds ends_;
  std::unique_ptr<Failover> failover_;  // In controller mode.
  Dispatcher dispatcher_;
  TransactionScan scan_;
  sim::TaskGroup tasks_;
};

}  // namespace

sim::Task<sim::Status> RunBroker(sim::Host& host, const BrokerOptions& options) {
  BrokerOptions current = options;
  if (options.settings.enable_controller_mode) {
    if (options.controllers.empty()) {
      co_return absl::InvalidArgumentError("enableControllerMode needs a controller's address");
    }
    current.settings.broker_role = BrokerRole::kSlave;
  }
  Metadata metadata(host, current);
  HOTFIRE_CO_TRY(co_await metadata.Load());
  Store store(host, current.settings);
  HOTFIRE_CO_TRY(co_await store.Open());

  sim::Status status;
  {
    Broker broker(host, current, store, metadata);
    status = co_await broker.Run();
  }
  status.Update(co_await metadata.Save());
  status.Update(co_await store.Close());
  co_return status;
}

}  // namespace hotfire::broker
