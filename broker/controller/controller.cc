#include "hotfire/broker/controller/controller.h"

#include <fmt/format.h>

#include "hotfire/broker/controller/policy.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/protocol/json_object.h"
#include "hotfire/broker/raft/raft.h"
#include "hotfire/broker/remoting/caller.h"
#include "hotfire/broker/remoting/server.h"

namespace hotfire::broker {
namespace {

constexpr Decision kDeposed{response::kNotLeader, "this controller is not the leader"};

std::string NameOfPeer(size_t index) { return fmt::format("n{}", index); }

class Controller final : public Service, private raft::StateMachine {
 public:
  Controller(sim::Host& host, const ControllerOptions& options)
      : host_(host),
        options_(options),
        liveness_(host, options.settings.controller_heart_beat_timeout_mills),
        policy_(host, liveness_, options.settings.enable_elect_unclean_master),
        raft_(host,
              {.peers = options.peers,
               .index = options.index,
               .port = options.raft_port,
               .note = ToString(options.advertised),
               .snapshot_every = options.snapshot_every},
              *this),
        caller_(host, options.settings.version.protocol_version, false),
        deciding_(host),
        broker_left_(host),
        tasks_(host) {}

  sim::Task<sim::Status> Run() {
    HOTFIRE_CO_TRY(co_await raft_.Start());
    auto listener = host_.network().Listen(options_.port);
    HOTFIRE_CO_TRY(listener.status());
    const int32_t version = options_.settings.version.protocol_version;
    tasks_.Spawn(Serve(host_, *std::move(listener), *this, version));
    tasks_.Spawn(KeepScanning());
    host_.Log("serving");
    co_await host_.stopping().Wait();
    co_return absl::OkStatus();
  }

  void OnRequest(const PeerPtr& peer, Frame request) override {
    switch (request.code()) {
      case request::kBrokerHeartbeat:
        return OnHeartbeat(*peer, request);
      case request::kFindLeader:
        return OnFindLeader(*peer, request);
      case request::kNextBrokerId:
      case request::kReplicaInfo:
      case request::kSyncStateData:
        return OnRead(*peer, request);
      case request::kApplyBrokerId:
        return tasks_.Spawn(OnChange<ApplyIdHeader>(peer, std::move(request)));
      case request::kRegisterMember:
        return tasks_.Spawn(OnChange<RegisterMemberHeader>(peer, std::move(request)));
      case request::kElectMaster:
        return tasks_.Spawn(OnChange<ElectHeader>(peer, std::move(request)));
      case request::kAlterSyncSet:
        return tasks_.Spawn(OnAlter(peer, std::move(request)));
      default:
        return peer->RefuseAsUnsupported(request);
    }
  }

  void OnClose(const Peer& peer) override {
    if (liveness_.OnClose(peer.address())) broker_left_.Set();
  }

 private:
  void Apply(uint64_t /*index*/, std::string_view command) override {
    ApplyGroups(command, groups_);
  }
  std::string Snapshot() const override {
    sim::Buffer out;
    for (const auto& [name, group] : groups_) AppendGroup(out, name, group);
    return std::string(out.view());
  }
  void Restore(std::string_view snapshot) override {
    groups_.clear();
    ApplyGroups(snapshot, groups_);
  }
  // A leader that the brokers cannot reach is of no use, however well it reaches its peers.
  uint64_t Rank() const override { return liveness_.CountAlive(); }

  const ReplicaGroup& GroupOf(std::string_view name) const {
    const auto found = groups_.find(name);
    return found == groups_.end() ? unknown_ : found->second;
  }

  void OnHeartbeat(Peer& peer, const Frame& request) {
    const auto heartbeat = peer.ParseOrRefuse<BrokerHeartbeatHeader>(request);
    if (!heartbeat) return;
    liveness_.OnHeartbeat(*heartbeat, peer.address());
    peer.Reply(request, response::kSuccess);
  }

  void OnFindLeader(Peer& peer, const Frame& request) const {
    std::string peers;
    for (size_t index = 0; index < options_.peers.size(); ++index) {
      peers += fmt::format("{}:{};", NameOfPeer(index), ToString(options_.peers[index]));
    }
    const std::string leader = raft_.leader() ? NameOfPeer(*raft_.leader()) : "";
    peer.Reply(request, response::kSuccess,
               LeaderReply{"controllers", leader, raft_.leader_note(), raft_.leads(), peers});
  }

  // A leader that has just been replaced may answer with older epochs, which brokers ignore.
  void OnRead(Peer& peer, Frame& request) const {
    if (!raft_.leads()) return peer.Refuse(request, kDeposed.code, kDeposed.remark);
    if (request.code() == request::kSyncStateData) return Describe(peer, request);
    const auto header = peer.ParseOrRefuse<BrokerGroupHeader>(request);
    if (!header) return;
    const ReplicaGroup& group = GroupOf(header->name);
    if (request.code() == request::kNextBrokerId) {
      const int64_t last = group.members.empty() ? 0 : group.members.rbegin()->first;
      peer.Reply(request, response::kSuccess, NextIdReply{*header, last + 1});
    } else if (group.members.empty()) {
      peer.Refuse(request, response::kNoBrokerMetadata, "there is no such group");
    } else {
      peer.Reply(request, response::kSuccess, group.header(), EncodeSyncSet(group.set).view());
    }
  }

  void Describe(Peer& peer, Frame& request) const {
    absl::btree_set<std::string_view> names;
    JsonReader in = request.ReadBody();
    in.Array([&] { names.insert(in.Text()); });
    if (!in.Finish()) return peer.RefuseAsMalformed(request);
    const sim::Buffer body = EncodeObject([&](JsonWriter& json) {
      json.Key("replicasInfoTable").Begin('{');
      for (const std::string_view name : names) {
        if (groups_.contains(name)) Describe(json.Key(name), name, GroupOf(name));
      }
      json.End('}');
    });
    peer.Reply(request, response::kSuccess, NoFields{}, body.view());
  }

  void Describe(JsonWriter& json, std::string_view name, const ReplicaGroup& group) const {
    json.Begin('{');
    if (group.master != 0) {
      json.Key("masterAddress").String(group.header().address);
      json.Key("masterBrokerId").Integer(group.master);
    }
    json.Key("masterEpoch").Integer(group.epoch).Key("syncStateSetEpoch").Integer(group.set.epoch);
    for (const bool in_sync : {true, false}) {
      json.Key(in_sync ? "inSyncReplicas" : "notInSyncReplicas").Begin('[');
      for (const auto& [id, member] : group.members) {
        if (group.set.members.contains(id) != in_sync) continue;
        json.Begin('{').Key("alive").Boolean(liveness_.Find(name, id) != nullptr);
        json.Key("brokerAddress").String(member.address).Key("brokerId").Integer(id);
        json.Key("brokerName").String(name).End('}');
      }
      json.End(']');
    }
    json.End('}');
  }

  // Has decide(group) change a copy, and commits that. One decision at a time, so that each sees
  // the last. Even a request that changes nothing is committed, if it is granted: its answer must
  // not come from a leader that has been replaced.
  template <typename Decide>
  sim::Task<Decision> Change(std::string_view name, ReplicaGroup& group, Decide decide) {
    const sim::Permit lock = co_await deciding_.Lock();
    if (!raft_.leads()) co_return kDeposed;
    const ReplicaGroup before = GroupOf(name);
    group = before;
    const Decision decision = decide(group);
    if (decision.code != response::kSuccess && group == before) co_return decision;
    sim::Buffer command;
    AppendGroup(command, name, group);
    if (!(co_await raft_.Propose(std::string(command.view()))).ok()) co_return kDeposed;
    if (group.epoch != before.epoch) {
      host_.Log("elected", "group", name, "master", group.master, "epoch", group.epoch);
      co_await host_.FaultPoint<"controller.elected">();
      if (group.master != 0) Announce(name, group);
    } else if (group.set != before.set) {
      host_.Log("set-altered", "group", name, "set", group.set);
      co_await host_.FaultPoint<"controller.set-altered">();
    }
    co_return decision;
  }

  void Announce(std::string_view name, const ReplicaGroup& group) {
    host_.Probe<"controller.master-elected">();
    if (!options_.settings.notify_broker_role_changed) return;
    for (const auto& [id, member] : group.members) {
      const auto address = sim::Address::Parse(member.address);
      if (!address || liveness_.Find(name, id) == nullptr) continue;
      caller_.Tell(*address, request::kRoleChanged, group.header(),
                   EncodeSyncSet(group.set).view());
    }
  }

  template <typename Header>
  sim::Task<> OnChange(PeerPtr peer, Frame request) {
    const auto header = peer->ParseOrRefuse<Header>(request);
    if (!header) co_return;
    ReplicaGroup group;
    const auto decide = [&](ReplicaGroup& copy) { return policy_.Decide(*header, copy); };
    const auto [code, remark] = co_await Change(header->group.name, group, decide);
    if (code != response::kSuccess && code != response::kMasterStillExists) {
      peer->Refuse(request, code, remark);
    } else if (request.code() == request::kApplyBrokerId) {
      peer->Reply(request, code, header->group);
    } else {
      peer->Reply(request, code, group.header(), EncodeSyncSet(group.set).view(), remark);
    }
  }

  sim::Task<> OnAlter(PeerPtr peer, Frame request) {
    const auto header = request.Parse<AlterHeader>();
    const std::optional<SyncSet> wanted = DecodeSyncSet(request.ReadBody());
    if (!header || !wanted) co_return peer->RefuseAsMalformed(request);
    ReplicaGroup group;
    const auto decide = [&](ReplicaGroup& copy) { return policy_.Decide(*header, *wanted, copy); };
    const auto [code, remark] = co_await Change(header->name, group, decide);
    if (code != response::kSuccess) co_return peer->Refuse(request, code, remark);
    peer->Reply(request, code, AlterReply{group.set.epoch}, EncodeSyncSet(group.set).view());
  }

  // As in Apache, a group that has no master gets one only when a member asks.
  sim::Task<> KeepScanning() {
    while (true) {
      const Millis period = options_.settings.scan_not_active_broker_interval;
      co_await broker_left_.Wait(host_.DeadlineIn(period));
      broker_left_.Reset();
      if (!raft_.leads()) continue;
      std::vector<std::string> orphaned;
      for (const auto& [name, group] : groups_) {
        if (group.master != 0 && liveness_.IsDead(name, group.master)) orphaned.push_back(name);
      }
      for (const std::string& name : orphaned) {
        co_await host_.FaultPoint<"controller.electing">();
        const ElectHeader request{.group = {.name = name}};
        const auto decide = [&](ReplicaGroup& copy) { return policy_.Decide(request, copy); };
        ReplicaGroup group;
        co_await Change(name, group, decide);
      }
    }
  }

  sim::Host& host_;
  const ControllerOptions& options_;
  ByName<ReplicaGroup> groups_;
  const ReplicaGroup unknown_;
  Liveness liveness_;
  Policy policy_;
  raft::Node raft_;
  Caller caller_;
  sim::Mutex deciding_;
  sim::Event broker_left_;
  sim::TaskGroup tasks_;
};

}  // namespace

sim::Task<sim::Status> RunController(sim::Host& host, const ControllerOptions& options) {
  if (options.index >= options.peers.size()) {
    co_return absl::InvalidArgumentError("a controller must be one of its own peers");
  }
  Controller controller(host, options);
  co_return co_await controller.Run();
}

}  // namespace hotfire::broker
