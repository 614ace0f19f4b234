#include "hotfire/broker/server/membership.h"

#include <algorithm>

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;

// Apache's periodic jobs first run this long after the start.
constexpr sim::Duration kFirstRound = 10s;
constexpr sim::Duration kRegisterTimeout = 24s;

// As in Apache, a change of one topic is registered alone.
TopicTable NewsIn(TopicTable table, const std::optional<TopicTable>& told) {
  if (!told || told->state_version != table.state_version) return table;
  ByName<TopicConfig> changed;
  for (const auto& [name, config] : table.topics) {
    const auto old = told->topics.find(name);
    if (old == told->topics.end() || old->second != config) changed[name] = config;
  }
  if (changed.size() == 1) table.topics = std::move(changed);
  return table;
}

}  // namespace

Membership::Membership(sim::Host& host, const BrokerOptions& options, Metadata& metadata,
                       ReplicationSlave& replication, CopyRest copy_rest)
    : host_(host),
      options_(options),
      metadata_(metadata),
      replication_(replication),
      copy_rest_(std::move(copy_rest)),
      address_(ToString(options.advertised)),
      caller_(host, options.settings.version.protocol_version, false),
      tasks_(host) {}

void Membership::Join() {
  for (const sim::Address nameserver : options_.nameservers) {
    tasks_.Spawn(KeepRegistering(nameserver));
  }
  if (follows()) tasks_.Spawn(KeepCopyingMetadata());
  if (options_.nameservers.empty() && options_.on_ready) options_.on_ready();
}

sim::Task<> Membership::Leave() {
  tasks_.Cancel();
  for (const sim::Address nameserver : options_.nameservers) tasks_.Spawn(Unregister(nameserver));
  co_await tasks_.Join();
}

sim::Task<> Membership::KeepRegistering(sim::Address nameserver) {
  const Millis period = std::clamp<Millis>(options_.settings.register_name_server_period, 10s, 60s);
  std::optional<bool> accepted;
  for (sim::Duration wait = kFirstRound;; wait = period) {
    const sim::Instant next = host_.DeadlineIn(wait);
    ConfigFile<TopicTable>& topics = metadata_.topics();
    uint64_t registered = 0;
    std::optional<TopicTable> told;  // What it has accepted in this round.
    do {
      registered = topics.version();
      TopicTable news = NewsIn(*topics, told);
      told = *topics;
      const sim::Status status = co_await Register(nameserver, std::move(news));
      if (!status.ok()) told.reset();
      metadata_.NoteRegistered(nameserver, registered);
      if (status.ok() && accepted != true) host_.Log("registered", "nameserver", nameserver);
      if (!status.ok() && accepted != false) {
        host_.Log("registration-failed", "nameserver", nameserver, "why", sim::MessageOf(status));
      }
      if (!accepted && ++tried_ == options_.nameservers.size() && options_.on_ready) {
        options_.on_ready();
      }
      accepted = status.ok();
    } while (co_await topics.changed().WaitUnless(topics.version() != registered, next));
  }
}

sim::Task<sim::Status> Membership::Register(sim::Address nameserver, TopicTable table) {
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
  if (!Succeeded(reply) || !follows()) co_return StatusOf(reply);
  const auto master = reply->Parse<RegisterBrokerReply>();
  if (!master) co_return absl::OkStatus();
  if (const auto address = sim::Address::Parse(master->master_address)) master_ = address;
  if (const auto address = sim::Address::Parse(master->replication_address)) {
    replication_.Follow(*address);
  }
  co_return absl::OkStatus();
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

template <typename Table>
sim::Task<std::optional<Table>> Membership::Fetch(sim::Address master, int32_t code,
                                                  std::optional<Table> (*decode)(JsonReader)) {
  auto reply = co_await caller_.Call({master, code});
  co_return Succeeded(reply) ? decode(reply->ReadBody()) : std::nullopt;
}

sim::Task<bool> Membership::CopyMetadata(sim::Address master) {
  auto topics = co_await Fetch(master, request::kAllTopics, DecodeTopics);
  if (topics) metadata_.topics().Replace(*topics);
  auto offsets = co_await Fetch(master, request::kAllOffsets, DecodeOffsets);
  if (offsets && options_.settings.enable_controller_mode) {
    // What only a deposed master knows may count records that have since been cut.
    metadata_.offsets().Replace(*offsets);
  } else if (offsets) {
    metadata_.Adopt(*offsets);
  }
  auto delays = co_await Fetch(master, request::kAllDelayOffsets, DecodeDelayOffsets);
  if (delays) metadata_.delay_offsets().Replace(*delays);
  auto groups = co_await Fetch(master, request::kAllGroups, DecodeGroups);
  if (groups) metadata_.groups().Replace(*groups);
  co_await copy_rest_(caller_, master);
  const bool whole = topics && offsets && delays && groups;
  co_return whole;
}

}  // namespace hotfire::broker
