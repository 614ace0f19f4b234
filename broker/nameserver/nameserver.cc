#include "hotfire/broker/nameserver/nameserver.h"

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/nameserver/route_table.h"
#include "hotfire/broker/nameserver/value_store.h"
#include "hotfire/broker/protocol/admin_headers.h"
#include "hotfire/broker/protocol/record.h"
#include "hotfire/broker/remoting/server.h"

namespace hotfire::broker {
namespace {

constexpr int32_t kFirstVersionWithStandardJson = 401;

using Member = RouteTable::Member;

void Answer(Peer& peer, const Frame& request, const sim::Buffer& body) {
  peer.Reply(request, response::kSuccess, NoFields{}, body.view());
}

class Nameserver final : public Service {
 public:
  Nameserver(sim::Host& host, VersionTraits version) : host_(host), version_(version) {}

  void OnRequest(const PeerPtr& peer, Frame request) override {
    switch (request.code()) {
      case request::kRegisterBroker:
        return Register(*peer, request);
      case request::kUnregisterBroker:
        return Unregister(*peer, request);
      case request::kRoute:
        return AnswerRoute(*peer, request);
      case request::kDeleteRoute:
        return DeleteRoute(*peer, request);
      case request::kBrokerHeartbeat:
      case request::kQueryDataVersion:
        return Renew(*peer, request);
      case request::kWipeWritePermission:
      case request::kAddWritePermission:
        return SetWritable(*peer, request);
      case request::kClusters:
        return Answer(*peer, request, EncodeClusters(routes_.Groups()));
      case request::kGroupMembers:
        return ListMembers(*peer, request);
      case request::kRoutedTopics:
        return Answer(*peer, request, EncodeTopicList(routes_.TopicsOf(std::nullopt)));
      case request::kTopicsOfCluster:
        return ListTopicsOfCluster(*peer, request);
      case request::kClusterTopics:
        return ListClusterTopics(*peer, request);
      case request::kPutValue:
      case request::kGetValue:
      case request::kDeleteValue:
      case request::kListValues:
        return values_.OnRequest(*peer, request);
      default:
        return peer->RefuseAsUnsupported(request);
    }
  }

  void OnClose(const Peer& peer) override {
    Remove("disconnected", [&](const Member& known) { return known.connection == peer.address(); });
  }

  void Expire() {
    const sim::WallTime oldest = host_.WallClock() - kBrokerExpiry;
    if (Remove("expired", [&](const Member& known) { return known.heard < oldest; })) {
      host_.Probe<"nameserver.broker-expired">();
    }
  }

 private:
  template <typename Gone>
  bool Remove(std::string_view why, Gone gone) {
    return 0 < routes_.RemoveIf([&](const Member& known) {
      if (!gone(known)) return false;
      host_.Log("broker-left", "name", known.name, "id", known.id, "why", why);
      return true;
    });
  }

  void Register(Peer& peer, Frame& request) {
    const auto header = peer.ParseOrRefuse<RegisterBrokerHeader>(request);
    if (!header) return;
    const bool intact =
        header->body_crc == 0 || static_cast<uint32_t>(header->body_crc) == Crc(request.body());
    const auto address = sim::Address::Parse(header->broker.address);
    const auto topics = DecodeRegistration(request.ReadBody());
    if (!intact || !address || !topics) return peer.RefuseAsMalformed(request);
    if (const Member* known = routes_.FindMaster(header->broker.name);
        header->broker.id == kMasterId && known != nullptr && known->address != *address &&
        known->version.state_version > topics->state_version) {
      host_.Probe<"nameserver.deposed-master-ignored">();
      Remove("deposed", [&](const Member& each) { return each.address == *address; });
      return peer.Reply(request, response::kSuccess);
    }
    if (topics->topics.size() == 1 && routes_.FindMember(header->broker.address) == nullptr) {
      host_.Probe<"nameserver.lone-topic-refused">();
      return peer.Refuse(request, response::kSystemError,
                         "a broker first registers all its topics");
    }
    routes_.Register({.cluster = std::string(header->broker.cluster),
                      .name = std::string(header->broker.name),
                      .id = header->broker.id,
                      .address = *address,
                      .replication_address = std::string(header->replication_address),
                      .connection = peer.address(),
                      .heard = host_.WallClock(),
                      .version = static_cast<const DataVersion&>(*topics)},
                     *topics, version_.slave_registers_topics);
    const Member* master = routes_.FindMaster(header->broker.name);
    if (master == nullptr || header->broker.id == kMasterId) {
      return peer.Reply(request, response::kSuccess);
    }
    peer.Reply(request, response::kSuccess,
               RegisterBrokerReply{ToString(master->address), master->replication_address});
  }

  void Unregister(Peer& peer, const Frame& request) {
    const auto header = peer.ParseOrRefuse<UnregisterBrokerHeader>(request);
    if (!header) return;
    const auto address = sim::Address::Parse(header->address);
    Remove("unregistered", [&](const Member& known) { return known.address == address; });
    peer.Reply(request, response::kSuccess);
  }

  void DeleteRoute(Peer& peer, const Frame& request) {
    const auto header = peer.ParseOrRefuse<DeleteRouteHeader>(request);
    if (!header) return;
    routes_.DeleteTopic(header->topic, header->cluster);
    peer.Reply(request, response::kSuccess);
  }

  void AnswerRoute(Peer& peer, const Frame& request) {
    const auto header = peer.ParseOrRefuse<RouteHeader>(request);
    if (!header) return;
    const std::optional<Route> route = routes_.RouteOf(header->topic);
    if (!route) return peer.Refuse(request, response::kNoTopic, "no broker has this topic");
    const bool standard =
        header->standard_json || request.envelope().version >= kFirstVersionWithStandardJson;
    Answer(peer, request, EncodeRoute(*route, standard));
  }

  // A broker can stay in the routes without sending its topics again.
  void Renew(Peer& peer, Frame& request) {
    const auto header = peer.ParseOrRefuse<NamedBrokersHeader>(request);
    if (!header) return;
    Member* member = routes_.FindMember(header->address);
    if (member != nullptr) member->heard = host_.WallClock();
    if (request.code() == request::kBrokerHeartbeat) return peer.Reply(request, response::kSuccess);
    if (member == nullptr) return peer.Reply(request, response::kSuccess, DataVersionReply{true});
    const bool changed = DecodeDataVersion(request.ReadBody()) != member->version;
    peer.Reply(request, response::kSuccess, DataVersionReply{changed},
               EncodeDataVersion(member->version).view());
  }

  void SetWritable(Peer& peer, const Frame& request) {
    const auto header = peer.ParseOrRefuse<NamedBrokersHeader>(request);
    if (!header) return;
    const bool writable = request.code() == request::kAddWritePermission;
    WritePermissionReply reply;
    (writable ? reply.added : reply.wiped) = routes_.SetWritable(header->name, writable);
    peer.Reply(request, response::kSuccess, reply);
  }

  void ListMembers(Peer& peer, const Frame& request) const {
    const auto header = peer.ParseOrRefuse<NamedBrokersHeader>(request);
    if (!header) return;
    BrokerGroup group = routes_.Groups()[std::string(header->name)];
    group.cluster = header->cluster;
    Answer(peer, request, EncodeGroupMembers(header->name, group));
  }

  void ListTopicsOfCluster(Peer& peer, const Frame& request) const {
    const auto header = peer.ParseOrRefuse<ClusterHeader>(request);
    if (header) Answer(peer, request, EncodeTopicList(routes_.TopicsOf(header->cluster)));
  }

  // Each cluster and group has a topic of its own name. Any broker can name the other system
  // topics.
  void ListClusterTopics(Peer& peer, const Frame& request) const {
    Names topics;
    std::string broker;
    for (const auto& [name, group] : routes_.Groups()) {
      topics.insert({name, group.cluster});
      if (broker.empty()) broker = ToString(group.members.begin()->second);
    }
    Answer(peer, request, EncodeTopicList(topics, broker));
  }

  sim::Host& host_;
  VersionTraits version_;
  RouteTable routes_;
  ValueStore values_;
};

}  // namespace

sim::Task<sim::Status> RunNameserver(sim::Host& host, VersionTraits version, uint16_t port) {
  auto listener = host.network().Listen(port);
  HOTFIRE_CO_TRY(listener.status());
  Nameserver nameserver(host, version);
  sim::TaskGroup tasks(host);
  tasks.Spawn(Serve(host, *std::move(listener), nameserver, version.protocol_version));
  while (!co_await host.stopping().Wait(host.Now() + version.broker_scan_interval)) {
    nameserver.Expire();
  }
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
