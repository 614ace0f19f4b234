#include "hotfire/broker/server/membership.h"

#include <algorithm>

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;

// Apache's periodic jobs first run this long after the start.
constexpr sim::Duration kFirstRound = 10s;
constexpr sim::Duration kRegisterTimeout = 24s;

}  // namespace

Membership::Membership(sim::Host& host, const BrokerOptions& options, Metadata& metadata,
                       ReplicationSlave& replication)
    : host_(host),
      options_(options),
      metadata_(metadata),
      replication_(replication),
      address_(ToString(options.advertised)),
      caller_(host, options.settings.version.protocol_version, false),
      tasks_(host) {}

void Membership::Join() {
  for (const sim::Address nameserver : options_.nameservers) {
    tasks_.Spawn(KeepRegistering(nameserver));
  }
  if (options_.is_slave()) tasks_.Spawn(KeepCopyingMetadata());
}

sim::Task<> Membership::Leave() {
  tasks_.Cancel();
  for (const sim::Address nameserver : options_.nameservers) tasks_.Spawn(Unregister(nameserver));
  co_await tasks_.Join();
}

sim::Task<> Membership::KeepRegistering(sim::Address nameserver) {
  const Millis period = std::clamp<Millis>(options_.settings.register_name_server_period, 10s, 60s);
  for (sim::Duration wait = kFirstRound;; wait = period) {
    const sim::Instant next = host_.DeadlineIn(wait);
    ConfigFile<TopicTable>& topics = metadata_.topics();
    uint64_t registered = 0;
    do {
      registered = topics.version();
      co_await Register(nameserver);
    } while (co_await topics.changed().WaitUnless(topics.version() != registered, next));
  }
}

sim::Task<> Membership::Register(sim::Address nameserver) {
  TopicTable table = *metadata_.topics();
  const auto allowed = static_cast<int32_t>(options_.settings.broker_permission);
  for (auto& [name, config] : table.topics) {
    config.permissions &= allowed | TopicConfig::kInheritable;
  }
  const sim::Buffer topics = EncodeRegistration(table);
  const std::string replication_address = ToString(options_.advertised_replication);
  const RegisterBrokerHeader header{.broker = identity(),
                                    .replication_address = replication_address,
                                    .body_crc = static_cast<int32_t>(Crc(topics.view()))};
  const Caller::Request request{nameserver, request::kRegisterBroker, kRegisterTimeout};
  const auto reply = co_await caller_.Call(request, header, topics.view());
  if (!Succeeded(reply) || !options_.is_slave()) co_return;
  const auto master = reply->Parse<RegisterBrokerReply>();
  if (!master) co_return;
  if (const auto address = sim::Address::Parse(master->master_address)) master_ = address;
  if (const auto address = sim::Address::Parse(master->replication_address)) {
    replication_.Follow(*address);
  }
}

sim::Task<> Membership::Unregister(sim::Address nameserver) {
  // A nameserver that misses this still sees the connection close, or the broker expire.
  const auto ignored = co_await caller_.Call({nameserver, request::kUnregisterBroker}, identity());
}

sim::Task<> Membership::KeepCopyingMetadata() {
  for (sim::Duration wait = kFirstRound;; wait = options_.settings.version.slave_sync_interval) {
    co_await host_.Sleep(wait);
    if (master_) co_await CopyMetadata(*master_);
  }
}

sim::Task<> Membership::CopyMetadata(sim::Address master) {
  if (auto reply = co_await caller_.Call({master, request::kAllTopics}); Succeeded(reply)) {
    if (auto topics = DecodeTopics(reply->ReadBody()))
      metadata_.topics().Replace(*std::move(topics));
  }
  if (auto reply = co_await caller_.Call({master, request::kAllOffsets}); Succeeded(reply)) {
    if (const auto offsets = DecodeOffsets(reply->ReadBody())) metadata_.Adopt(*offsets);
  }
  if (auto reply = co_await caller_.Call({master, request::kAllDelayOffsets}); Succeeded(reply)) {
    if (auto offsets = DecodeDelayOffsets(reply->ReadBody())) {
      metadata_.delay_offsets().Replace(*std::move(offsets));
    }
  }
  if (auto reply = co_await caller_.Call({master, request::kAllGroups}); Succeeded(reply)) {
    if (auto groups = DecodeGroups(reply->ReadBody()))
      metadata_.groups().Replace(*std::move(groups));
  }
}

}  // namespace hotfire::broker
