// A nameserver and a broker on a simulated world, and the requests that tests make of them.
#pragma once

#include <gtest/gtest.h>

#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/broker/protocol/record.h"
#include "hotfire/broker/remoting/caller.h"
#include "hotfire/broker/server/broker.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::broker {

class Rig : public testing::TestWithParam<Version> {
 protected:
  using Properties = std::initializer_list<property::Pair>;
  using Bodies = std::vector<std::string>;

  static constexpr std::string_view kTopic = "Orders";
  static constexpr std::string_view kGroup = "group";

  bool is_5() const { return GetParam() == Version::k5; }

  sim::Node& AddBroker(int64_t id) {
    const uint32_t ip = sim::World::IpOfNode(world_.nodes().size());
    BrokerOptions options{.name = "a",
                          .id = id,
                          .settings = settings_,
                          .topics = {{std::string(kTopic), {1, 1}}},
                          .nameservers = {nameserver_.address(kNameserverPort)},
                          .advertised = {ip, kBrokerPort},
                          .advertised_replication = {ip, kReplicationPort}};
    if (id != kMasterId) options.settings.broker_role = BrokerRole::kSlave;
    sim::Node& node = world_.AddNode(fmt::format("a-{}", id), [options](sim::Host& host) {
      return ExpectOk(RunBroker(host, options));
    });
    world_.RunFor(std::chrono::seconds(1));
    return node;
  }
  void Boot() { broker_ = &AddBroker(kMasterId); }
  void Restart() {
    if (broker_->running()) broker_->Stop();
    world_.RunUntilExit(*broker_);
    broker_->Start();
    world_.RunFor(std::chrono::seconds(1));
  }

  template <typename Header = NoFields>
  Frame CallAt(sim::Address to, int32_t code, const Header& header, std::string_view body = {}) {
    auto reply = machine_.Await(caller_.Call({to, code, std::chrono::seconds(60)}, header, body));
    if (!reply.ok()) throw std::runtime_error(reply.status().ToString());
    return *std::move(reply);
  }
  template <typename Header = NoFields>
  Frame Call(int32_t code, const Header& header, std::string_view body = {}) {
    return CallAt(broker_->address(kBrokerPort), code, header, body);
  }

  // Its body is also its UNIQ_KEY.
  Frame Send(std::string_view body, Properties properties = {},
             SendHeader header = {.topic = kTopic}) {
    sim::Buffer joined;
    property::Append(joined, {property::kUniqueKey, body});
    for (const property::Pair pair : properties) property::Append(joined, pair);
    header.properties = joined.view();
    header.born_timestamp = NowMillis();
    return Call(request::kSend, header, body);
  }

  Frame Pull(std::string_view topic, int64_t offset, std::string_view expression = "*",
             int32_t flags = 0, std::string_view type = "TAG") {
    return Call(request::kPull, PullHeader{.group = kGroup,
                                           .queue = {topic, 0},
                                           .queue_offset = offset,
                                           .max_messages = 32,
                                           .sys_flag = flags | PullHeader::kHasSubscription,
                                           .suspend_millis = 15'000,
                                           .expression_type = type,
                                           .subscription = expression});
  }

  // Their views show the frame.
  static std::vector<Record> RecordsOf(const Frame& frame) {
    std::vector<Record> records;
    std::string_view rest = frame.body();
    while (const std::optional<Record> record = TakeRecord(rest)) records.push_back(*record);
    return records;
  }
  static Bodies BodiesOf(const Frame& frame) {
    Bodies bodies;
    for (const Record& record : RecordsOf(frame)) bodies.emplace_back(record.body);
    return bodies;
  }
  // What the topic holds once `wait` has passed.
  Bodies After(sim::Duration wait, std::string_view topic = kTopic) {
    world_.RunFor(wait);
    return BodiesOf(Pull(topic, 0));
  }

  void Beat(const Heartbeat& heartbeat) {
    EXPECT_EQ(Call(request::kHeartbeat, NoFields{}, EncodeHeartbeat(heartbeat).view()).code(), 0);
  }
  std::optional<TopicConfig> Routed(std::string_view topic) {
    world_.RunFor(std::chrono::milliseconds(100));
    Frame reply = CallAt(nameserver_.address(kNameserverPort), request::kRoute, RouteHeader{topic});
    if (reply.code() == response::kNoTopic) return std::nullopt;
    return DecodeRoute(reply.ReadBody()).value().queues.at("a");
  }
  int64_t NowMillis() { return sim::ToMillis(broker_->clock().PeekWall()); }
  uint64_t Hits(std::string_view probe) {
    return world_.Hits(*sim::FindSite(probe, sim::SiteKind::kProbe));
  }

  static sim::Task<> ExpectOk(sim::Task<sim::Status> process) {
    const sim::Status status = co_await process;
    EXPECT_EQ(status, absl::OkStatus());
  }

  BrokerSettings settings_ = BrokerSettings::DefaultsOf(GetParam());
  sim::Machine machine_;
  sim::World& world_ = machine_.world;
  sim::Node& nameserver_ = world_.AddNode("nameserver", [this](sim::Host& host) {
    return ExpectOk(RunNameserver(host, settings_.version));
  });
  sim::Node* broker_ = nullptr;
  std::function<void(const Frame&)> on_request_ = [](const Frame&) {};
  Caller caller_{machine_.host,
                 settings_.version.protocol_version,
                 false,
                 {.request = [this](const Frame& request, sim::Address) { on_request_(request); }}};
};

}  // namespace hotfire::broker
