#include "hotfire/broker/pop/pop.h"

#include <deque>

#include "hotfire/broker/pop/ack_processor.h"
#include "hotfire/broker/pop/pop_processor.h"

namespace hotfire::broker {

// What only a master runs.
class Pop::Master {
 public:
  Master(const Pop& pop, Reviver::HasFired has_fired)
      : options_(pop.options_),
        metadata_(pop.metadata_),
        has_fired_(std::move(has_fired)),
        log_(pop.courier_, options_.cluster, pop.replicas_),
        orders_(log_.host(), "config/consumerOrderInfo.json", EncodeOrders, DecodeOrders),
        lanes_(pop.courier_, metadata_, orders_),
        pops_(log_, options_, metadata_, lanes_),
        acks_(log_, options_, metadata_, lanes_),
        tasks_(log_.host()) {}

  sim::Task<sim::Status> Start() {
    HOTFIRE_CO_TRY(co_await orders_.Load());
    const bool has_revived = metadata_.FindOffset(kReviveGroup, {log_.topic(), 0}).has_value();
    // Checkpoints may be waiting among the timers.
    if (has_revived || log_.courier().store().queue(topic::kTimer, 0).next() > 0) Wake();
    bool cut = false;
    for (Reviver& reviver : revivers_) cut |= reviver.CutProgress();
    // Otherwise another crash could bring back an offset that skips new checkpoints.
    if (!cut) co_return absl::OkStatus();
    co_return co_await log_.courier().SaveCut(metadata_.offsets());
  }

  sim::Task<sim::Status> Stop() {
    stopping_ = true;
    // A put must not be cancelled, nor parted from the progress that it stands for.
    const sim::Permit no_puts = co_await log_.Lock();
    pops_.Stop();
    acks_.Stop();
    for (Reviver& reviver : revivers_) reviver.Stop();
    const sim::Status status = co_await orders_.Save();
    tasks_.Cancel();
    co_return status;
  }

  bool is_serving() const { return !stopping_; }
  PopProcessor& pops() { return pops_; }

  void OnRequest(const PeerPtr& peer, Frame request) {
    if (!std::exchange(in_use_, true)) {
      Wake();
      for (Reviver& reviver : revivers_) reviver.Commit();
      tasks_.Spawn(orders_.KeepSaving(options_.settings.flush_consumer_offset_interval));
    }
    if (request.code() == request::kPop) return pops_.OnPop(peer, std::move(request));
    acks_.OnRequest(peer, std::move(request));
  }

 private:
  void Wake() {
    for (auto id = std::ssize(revivers_); id < options_.settings.revive_queue_num; ++id) {
      revivers_.emplace_back(log_, metadata_, has_fired_, static_cast<int32_t>(id));
    }
  }

  const BrokerOptions& options_;
  Metadata& metadata_;
  Reviver::HasFired has_fired_;
  bool in_use_ = false;
  bool stopping_ = false;
  ReviveLog log_;
  ConfigFile<OrderTable> orders_;
  Lanes lanes_;
  PopProcessor pops_;
  AckProcessor acks_;
  std::deque<Reviver> revivers_;
  sim::TaskGroup tasks_;
};

Pop::Pop(const Courier& courier, const BrokerOptions& options, Metadata& metadata,
         Replicas& replicas, Assignments::ClientIds client_ids)
    : courier_(courier),
      options_(options),
      metadata_(metadata),
      replicas_(replicas),
      assignments_(courier.host(), options, metadata, std::move(client_ids)) {}

Pop::~Pop() = default;

sim::Task<sim::Status> Pop::Load() {
  if (!options_.settings.version.has_timers) co_return absl::OkStatus();
  co_return co_await assignments_.Load();
}

sim::Task<sim::Status> Pop::Start(Reviver::HasFired has_fired) {
  const BrokerSettings& settings = options_.settings;
  if (!settings.version.has_timers || !settings.timer_wheel_enable) co_return absl::OkStatus();
  auto master = std::make_unique<Master>(*this, std::move(has_fired));
  HOTFIRE_CO_TRY(co_await master->Start());
  master_ = std::move(master);
  co_return absl::OkStatus();
}

sim::Task<sim::Status> Pop::Stop() {
  if (master_ == nullptr) co_return absl::OkStatus();
  const sim::Status status = co_await master_->Stop();
  master_.reset();
  co_return status;
}

sim::Task<> Pop::CopyModes(Caller& caller, sim::Address master) {
  if (options_.settings.version.has_timers) co_await assignments_.CopyModes(caller, master);
}

bool Pop::Takes(int32_t code) const {
  // The version that brought timers brought pop.
  return options_.settings.version.has_timers &&
         (Assignments::Takes(code) || code == request::kPop || code == request::kAck ||
          code == request::kBatchAck || code == request::kChangeInvisibleTime);
}

void Pop::OnRequest(const PeerPtr& peer, Frame request) {
  if (Assignments::Takes(request.code())) {
    assignments_.OnRequest(peer, std::move(request));
  } else if (!options_.settings.timer_wheel_enable) {
    peer->Refuse(request, response::kSystemError, "pop needs timerWheelEnable");
  } else if (master_ == nullptr || !master_->is_serving()) {
    peer->Refuse(request, response::kServiceNotAvailable, "only a master serves pop");
  } else {
    master_->OnRequest(peer, std::move(request));
  }
}

void Pop::OnClose(const Peer& peer) {
  if (master_ != nullptr) master_->pops().OnClose(peer);
}

}  // namespace hotfire::broker
