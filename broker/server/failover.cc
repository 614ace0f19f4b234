#include "hotfire/broker/server/failover.h"

#include <algorithm>

#include "hotfire/broker/protocol/json_object.h"
#include "hotfire/broker/remoting/server.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;

constexpr sim::Duration kCopyPeriod = 10s;
// A new master may need a moment to take its role, and an old one may be gone for long.
constexpr sim::Duration kShortestPause = 50ms;
constexpr sim::Duration kLongestPause = 2s;

}  // namespace

Failover::Failover(sim::Host& host, BrokerOptions& options, Store& store, Metadata& metadata,
                   ConfigFile<TimerProgress>& timers, Membership& membership, Duties& duties)
    : host_(host),
      options_(options),
      store_(store),
      metadata_(metadata),
      timers_(timers),
      membership_(membership),
      duties_(duties),
      changing_(host),
      epochs_(host.disk()),
      in_sync_(host, options.settings, store),
      master_(host, options.settings, store, epochs_, in_sync_),
      slave_(host, options.settings, store, epochs_, changing_),
      link_(host, options,
            [this](BrokerHeartbeatHeader& heartbeat) {
              heartbeat.epoch = EpochAt(epochs_.all(), store_.log().end()).epoch;
              heartbeat.log_end = static_cast<int64_t>(store_.log().end());
              heartbeat.confirmed = static_cast<int64_t>(store_.confirmed());
            }),
      caller_(host, options.settings.version.protocol_version, true),
      role_tasks_(host),
      tasks_(host) {}

sim::Task<sim::Status> Failover::Start() {
  HOTFIRE_CO_TRY(co_await epochs_.Load());
  auto listener = host_.network().Listen(options_.replication_port);
  HOTFIRE_CO_TRY(listener.status());
  HOTFIRE_CO_TRY(co_await link_.Start());
  tasks_.Spawn(Accept(*std::move(listener)));
  tasks_.Spawn(KeepInRole());
  co_return absl::OkStatus();
}

sim::Task<> Failover::Stop() {
  const sim::Permit lock = co_await changing_.Lock();
  tasks_.Cancel();
  // A master goes on replicating what it still takes.
  if (options_.is_slave()) role_tasks_.Cancel();
}

sim::Task<> Failover::KeepInRole() {
  while (true) {
    const Appointment& latest = link_.appointment();
    if (latest.epoch == epoch_) {
      if (!options_.is_slave() && latest.set.epoch > in_sync_.set().epoch) {
        in_sync_.Adopt(latest.set);
      }
      co_await link_.changed().Wait();
      continue;
    }
    sim::Permit lock = co_await changing_.Lock();
    // As in Apache, a master that is elected again keeps what its duties hold in memory.
    co_await StepDown(on_duty_ && latest.master_id == link_.id());
    co_await host_.FaultPoint<"broker.changing-role">();
    if (on_duty_ && latest.master_id != link_.id()) continue;  // Another election has come.
    if (latest.master_id != link_.id()) {
      host_.Log("role", "now", "slave", "epoch", latest.epoch, "master", latest.master);
      Announce(BrokerRole::kSlave, latest.epoch);
      role_tasks_.Spawn(KeepFollowing(latest));
    } else if (const sim::Status status = co_await Lead(latest); !status.ok()) {
      host_.Probe<"broker.promotion-failed">();
      host_.Log("promotion-failed", "why", sim::MessageOf(status));
      co_await StepDown(on_duty_);
      lock.Release();
      co_await host_.Sleep(ControllerLink::kRetryDelay);
    }
  }
}

sim::Task<> Failover::StepDown(bool keeps_duties) {
  if (!options_.is_slave()) host_.Probe<"broker.master-stepped-down">();
  options_.settings.broker_role = BrokerRole::kSlave;
  options_.id = link_.id();
  role_tasks_.Cancel();
  in_sync_.End();
  // Progress that is not saved is still in memory, and the next master's replaces it.
  if (!keeps_duties) (co_await duties_.StopDuties()).IgnoreError();
  if (keeps_duties) co_await duties_.FlushDuties();
  on_duty_ = keeps_duties;
  co_await store_.RefusePuts();
}

sim::Task<sim::Status> Failover::Lead(Appointment appointment) {
  // The last master may have ended in the middle of a record, or have sent a damaged one.
  co_await store_.Truncate(store_.whole_end());
  const uint64_t end = store_.log().end();
  Epochs epochs = epochs_.UpTo(end);
  const int32_t last = EpochAt(epochs, end).epoch;
  if (last > appointment.epoch) {
    co_return absl::FailedPreconditionError("the log has a later epoch than the controllers know");
  }
  // Apache's controller leaves a master that has restarted in its old epoch.
  if (last < appointment.epoch) epochs.push_back({appointment.epoch, end});
  HOTFIRE_CO_TRY(store_.NoteEpochSave(co_await epochs_.Save(epochs)));
  co_await host_.FaultPoint<"broker.epoch-saved">();
  in_sync_.Begin(link_.id(), epochs.back(), appointment.set);
  HOTFIRE_CO_TRY(co_await store_.Settle());
  store_.AllowPuts(appointment.epoch);
  if (!on_duty_) HOTFIRE_CO_TRY(co_await duties_.StartDuties());
  on_duty_ = true;
  host_.Probe<"broker.promoted">();
  host_.Log("role", "now", "master", "epoch", appointment.epoch, "from", end);
  options_.id = kMasterId;
  Announce(BrokerRole::kSyncMaster, appointment.epoch);
  role_tasks_.Spawn(KeepAltering(appointment.epoch));
  co_return absl::OkStatus();
}

void Failover::Announce(BrokerRole role, int32_t epoch) {
  epoch_ = epoch;
  options_.settings.broker_role = role;
  // A change of the topics is registered at once.
  metadata_.topics().Change().state_version = epoch;
  if (!std::exchange(joined_, true)) membership_.Join();
}

sim::Task<> Failover::Accept(std::unique_ptr<sim::Listener> listener) {
  while (true) {
    std::unique_ptr<sim::Stream> stream = co_await AcceptPatiently(host_, *listener);
    if (!options_.is_slave()) role_tasks_.Spawn(master_.Serve(std::move(stream)));
  }
}

sim::Task<> Failover::KeepAltering(int32_t epoch) {
  const sim::Instant start = host_.Now();
  const Millis period = options_.settings.check_sync_state_set_period;
  while (true) {
    const std::optional<SyncSet> wanted = in_sync_.NextChange();
    if (!wanted) {
      co_await in_sync_.unsettled().Wait(NextRound(start, period, host_.Now()));
      continue;
    }
    co_await host_.FaultPoint<"broker.altering-set">();
    const sim::StatusOr<SyncSet> granted = co_await link_.Alter(epoch, *wanted);
    if (granted.ok()) {
      const size_t size = in_sync_.set().members.size();
      if (granted->members.size() > size) host_.Probe<"replication.set-grew">();
      if (granted->members.size() < size) host_.Probe<"replication.set-shrank">();
      if (granted->epoch > in_sync_.set().epoch) in_sync_.Adopt(*granted);
    } else if (absl::IsAlreadyExists(granted.status()) && *wanted == in_sync_.set()) {
      in_sync_.Adopt(*wanted);
    } else {
      host_.Log("set-unaltered", "wanted", *wanted, "why", sim::MessageOf(granted.status()));
      co_await host_.Sleep(ControllerLink::kRetryDelay);
    }
  }
}

// Yields where it replicates. Its tables come first, since ours may count records that are to be
// cut.
sim::Task<sim::StatusOr<sim::Address>> Failover::CopyFrom(sim::Address master) {
  const auto reply = co_await caller_.Call({master, request::kReplicationInfo});
  HOTFIRE_CO_TRY(StatusOf(reply));
  const auto info = reply->Parse<ReplicationInfoReply>();
  const auto address = info ? sim::Address::Parse(info->replication_address) : std::nullopt;
  if (!address) co_return absl::UnavailableError("it does not act as master");
  if (!co_await membership_.CopyMetadata(master)) {
    co_return absl::UnavailableError("its tables could not be copied");
  }
  auto timers = co_await caller_.Call({master, request::kTimerProgress});
  HOTFIRE_CO_TRY(timers.status());
  // A master of Apache's does not know the request.
  if (auto progress = Succeeded(timers) ? DecodeTimerProgress(timers->ReadBody()) : std::nullopt) {
    timers_.Replace(*std::move(progress));
  }
  const sim::Permit lock = co_await changing_.Lock();
  // On a full disk it must still get to cut its log.
  HOTFIRE_CO_TRY(UnlessFull(co_await timers_.Save()));
  HOTFIRE_CO_TRY(UnlessFull(co_await metadata_.Save()));
  co_return *address;
}

sim::Task<> Failover::KeepCopying(sim::Address master) {
  while (true) {
    co_await host_.Sleep(kCopyPeriod);
    (co_await CopyFrom(master)).IgnoreError();  // The next round tries again.
  }
}

sim::Task<> Failover::KeepFollowing(Appointment appointment) {
  for (sim::Duration pause = kShortestPause;; pause = std::min(2 * pause, kLongestPause)) {
    const sim::StatusOr<sim::Address> address = co_await CopyFrom(appointment.master);
    sim::Status ended = address.status();
    if (address.ok()) {
      const sim::Instant start = host_.Now();
      sim::TaskGroup copying(host_);
      copying.Spawn(KeepCopying(appointment.master));
      ended = co_await slave_.Replicate(*address, appointment.epoch, link_.id());
      if (host_.Now() - start > kLongestPause) pause = kShortestPause;
      const sim::Permit lock = co_await changing_.Lock();
      copying.Cancel();
    }
    if (pause < kLongestPause) host_.Log("replication-ended", "why", sim::MessageOf(ended));
    co_await host_.Sleep(pause);
  }
}

sim::Buffer Failover::DescribeEpochs() const {
  const auto end = static_cast<int64_t>(store_.log().end());
  const Epochs epochs = epochs_.UpTo(end);
  return EncodeObject([&](JsonWriter& json) {
    json.Key("brokerId").Integer(options_.id).Key("brokerName").String(options_.name);
    json.Key("clusterName").String(options_.cluster).Key("epochList").Begin('[');
    for (size_t index = 0; index < epochs.size(); ++index) {
      const uint64_t stop = index + 1 < epochs.size() ? epochs[index + 1].offset : INT64_MAX;
      json.Begin('{').Key("endOffset").Integer(static_cast<int64_t>(stop));
      json.Key("epoch").Integer(epochs[index].epoch);
      json.Key("startOffset").Integer(static_cast<int64_t>(epochs[index].offset)).End('}');
    }
    json.End(']').Key("maxOffset").Integer(end);
  });
}

bool Failover::OnRequest(Peer& peer, Frame& request) {
  switch (request.code()) {
    case request::kRoleChanged:
      link_.Learn(request);
      peer.Reply(request, response::kSuccess);
      return true;
    case request::kReplicationInfo:
      if (options_.is_slave()) {
        peer.Reply(request, response::kSuccess);
      } else {
        peer.Reply(request, response::kSuccess,
                   ReplicationInfoReply{ToString(options_.advertised),
                                        ToString(options_.advertised_replication)});
      }
      return true;
    case request::kBrokerEpochs:
      peer.Reply(request, response::kSuccess, NoFields{}, DescribeEpochs().view());
      return true;
    case request::kTimerProgress:
      peer.Reply(request, response::kSuccess, NoFields{}, timers_.text().view());
      return true;
    default:
      return false;
  }
}

}  // namespace hotfire::broker
