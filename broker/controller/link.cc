#include "hotfire/broker/controller/link.h"

#include <fmt/core.h>

#include "hotfire/sim/runtime/disk.h"

namespace hotfire::broker {
namespace {

constexpr const char* kIdentityPath = "brokerIdentity";

}  // namespace

ControllerLink::ControllerLink(sim::Host& host, const BrokerOptions& options, Describe describe)
    : host_(host),
      options_(options),
      describe_(std::move(describe)),
      address_(ToString(options.advertised)),
      caller_(host, options.settings.version.protocol_version, true),
      changed_(host),
      leader_wanted_(host),
      leader_found_(host),
      poll_wanted_(host),
      tasks_(host) {}

std::string ControllerLink::IdentityPrefix() const {
  return fmt::format("{}#{}#", options_.cluster, options_.name);
}

sim::Task<sim::Status> ControllerLink::Start() {
  const auto identity = co_await sim::ReadFile(host_.disk(), kIdentityPath);
  if (!absl::IsNotFound(identity.status())) {
    HOTFIRE_CO_TRY(identity.status());
    const std::string prefix = IdentityPrefix();
    const std::string line = identity->substr(0, identity->find_first_of("\r\n"));
    if (line.starts_with(prefix)) id_ = ParseInteger(line.substr(prefix.size())).value_or(0);
    if (id_ < 1) {
      co_return absl::FailedPreconditionError(fmt::format("{} is not that of a member of {} in {}",
                                                          kIdentityPath, options_.name,
                                                          options_.cluster));
    }
  }
  for (const sim::Address controller : options_.controllers) tasks_.Spawn(KeepWatching(controller));
  tasks_.Spawn(KeepPolling());
  co_return absl::OkStatus();
}

// Its timeouts also close a connection into which heartbeats go unheard.
sim::Task<> ControllerLink::KeepWatching(sim::Address controller) {
  while (true) {
    const auto reply = co_await caller_.Call({controller, request::kFindLeader});
    const auto said = Succeeded(reply) ? reply->Parse<LeaderReply>() : std::nullopt;
    if (said && said->is_leader) {
      leader_ = controller;
      leader_found_.Notify();
    } else if (leader_ == controller) {
      leader_.reset();
    }
    const Millis period = options_.settings.sync_controller_metadata_period;
    co_await leader_wanted_.Wait(host_.DeadlineIn(period));
  }
}

template <typename Header>
sim::Task<sim::StatusOr<Frame>> ControllerLink::Call(int32_t code, Header header,
                                                     std::string_view body) {
  if (!leader_) {
    leader_wanted_.Notify();
    co_await leader_found_.Wait(host_.DeadlineIn(kRetryDelay));
    if (!leader_) co_return absl::UnavailableError("no controller says that it leads");
  }
  const sim::Address leader = *leader_;
  auto reply = co_await caller_.Call({leader, code}, header, body);
  if (leader_ == leader && (!reply.ok() || reply->code() == response::kNotLeader)) {
    host_.Probe<"broker.controller-lost">();
    leader_.reset();
  }
  co_return reply;
}

sim::Task<> ControllerLink::KeepBeating() {
  const BrokerSettings& settings = options_.settings;
  BrokerHeartbeatHeader heartbeat{
      .group = group(),
      .address = address_,
      .id = id_,
      .timeout_millis = settings.controller_heart_beat_timeout_mills.count(),
      .priority = static_cast<int32_t>(settings.broker_election_priority)};
  while (true) {
    describe_(heartbeat);
    for (const sim::Address controller : options_.controllers) {
      caller_.Tell(controller, request::kBrokerHeartbeat, heartbeat);
    }
    co_await host_.Sleep(settings.broker_heartbeat_interval);
  }
}

sim::Task<> ControllerLink::KeepPolling() {
  // When a whole cluster starts, the controllers elect their leader meanwhile, and new brokers then
  // get their ids in the order in which they started.
  if (id_ == 0) co_await host_.Sleep(kRetryDelay);
  for (bool failing = false;;) {
    sim::Status status;
    if (id_ == 0) status = co_await ObtainId();
    if (status.ok()) status = co_await (registered_ ? Poll() : Register());
    if (!status.ok() && !failing)
      host_.Log("controller-call-failed", "why", sim::MessageOf(status));
    failing = !status.ok();
    const bool settled = status.ok() && appointment_.epoch > 0;
    const Millis period = options_.settings.sync_broker_metadata_period;
    co_await poll_wanted_.Wait(host_.DeadlineIn(settled ? period : kRetryDelay));
  }
}

// An id that a crash makes us forget is never used, so unlike Apache we keep no draft of it.
sim::Task<sim::Status> ControllerLink::ObtainId() {
  const std::string code = fmt::format("{};{}", address_, sim::ToMillis(host_.WallClock()));
  while (true) {
    const auto offer = co_await Call(request::kNextBrokerId, group());
    HOTFIRE_CO_TRY(StatusOf(offer));
    const auto next = offer->Parse<NextIdReply>();
    if (!next || next->id < 1) co_return absl::InvalidArgumentError("the controller gave no id");
    const auto reply =
        co_await Call(request::kApplyBrokerId, ApplyIdHeader{group(), next->id, code});
    if (reply.ok() && reply->code() == response::kBrokerIdInvalid) continue;
    HOTFIRE_CO_TRY(StatusOf(reply));
    co_await host_.FaultPoint<"broker.id-granted">();
    const std::string identity = IdentityPrefix() + std::to_string(next->id);
    // The same id again, or each failure of the disk would leave the group one more dead member.
    while (!(co_await sim::ReplaceFile(host_.disk(), kIdentityPath, identity)).ok()) {
      host_.Log("save-failed", "file", kIdentityPath);
      co_await host_.Sleep(kRetryDelay);
    }
    id_ = next->id;
    host_.Log("identity", "id", id_);
    co_return absl::OkStatus();
  }
}

sim::Task<sim::Status> ControllerLink::Register() {
  auto reply =
      co_await Call(request::kRegisterMember, RegisterMemberHeader{group(), id_, address_});
  HOTFIRE_CO_TRY(StatusOf(reply));
  registered_ = true;
  tasks_.Spawn(KeepBeating());
  // In a new group the first to come is to be master, so the others ask only a little later.
  if (Learn(*reply) || (newest_epoch_ == 0 && id_ != 1)) co_return absl::OkStatus();
  co_return co_await Poll();
}

sim::Task<sim::Status> ControllerLink::Poll() {
  auto reply = co_await Call(request::kReplicaInfo, ReplicaInfoHeader{options_.name});
  HOTFIRE_CO_TRY(StatusOf(reply));
  if (Learn(*reply)) co_return absl::OkStatus();
  reply = co_await Call(request::kElectMaster, ElectHeader{group(), id_});
  if (!reply.ok() || reply->code() != response::kMasterStillExists) HOTFIRE_CO_TRY(StatusOf(reply));
  Learn(*reply);
  co_return absl::OkStatus();
}

bool ControllerLink::Learn(Frame& frame) {
  const auto header = frame.Parse<MasterHeader>();
  std::optional<SyncSet> set = DecodeSyncSet(frame.ReadBody());
  // Before we have registered, the news may be of an epoch in which our last process wrote.
  if (!registered_ || !header || !set) return false;
  newest_epoch_ = std::max(newest_epoch_, header->epoch);
  const auto master = sim::Address::Parse(header->address);
  if (!master) return false;
  set->epoch = std::max(set->epoch, header->set_epoch);
  if (header->epoch == newest_epoch_ &&
      (header->epoch > appointment_.epoch || set->epoch > appointment_.set.epoch)) {
    appointment_ = {header->id, *master, header->epoch, *std::move(set)};
    changed_.Notify();
  }
  return true;
}

sim::Task<sim::StatusOr<SyncSet>> ControllerLink::Alter(int32_t master_epoch, SyncSet wanted) {
  const sim::Buffer body = EncodeSyncSet(wanted);
  const AlterHeader header{options_.name, id_, master_epoch};
  auto reply = co_await Call(request::kAlterSyncSet, header, body.view());
  if (auto set = Succeeded(reply) ? DecodeSyncSet(reply->ReadBody()) : std::nullopt) {
    co_return *std::move(set);
  }
  poll_wanted_.Notify();
  if (reply.ok() && reply->code() == response::kAlterFailed) {
    co_return absl::AlreadyExistsError("the controller has that set already");
  }
  HOTFIRE_CO_TRY(StatusOf(reply));
  co_return absl::InvalidArgumentError("the controller gave no set");
}

}  // namespace hotfire::broker
