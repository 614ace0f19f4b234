#include "hotfire/tests/fuzz/servers.h"

#include <algorithm>
#include <string>

#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/broker/protocol/frame.h"
#include "hotfire/tests/fuzz/split.h"

namespace hotfire::fuzz {
namespace {

using namespace std::chrono_literals;

broker::BrokerSettings SettingsOf(broker::Version version) {
  broker::BrokerSettings settings = broker::BrokerSettings::DefaultsOf(version);
  settings.mapped_file_size_commit_log = 2048;
  settings.mapped_file_size_consume_queue = 100;
  settings.max_hash_slot_num = 8;
  settings.max_index_num = 8;
  settings.revive_queue_num = 1;
  settings.enable_property_filter = true;
  settings.recall_message_enable = true;
  settings.transaction_time_out = 1s;
  settings.transaction_check_interval = 1s;
  settings.flush_consumer_offset_interval = 1s;
  settings.flush_delay_offset_interval = 1s;
  settings.message_delay_level = {1s, 1s, 2s};
  return settings;
}

sim::Task<> RunNameserver(sim::Host& host, broker::VersionTraits version) {
  const sim::Status status = co_await broker::RunNameserver(host, version);
  HOTFIRE_ASSERT(status.ok());
}

sim::Buffer FrameOf(std::string_view line) {
  std::string_view header = TakeUntil(line, '\t');
  const int64_t code = broker::ParseInteger(TakeUntil(header, '|')).value_or(0);
  const broker::Envelope envelope{.code = static_cast<int32_t>(code), .version = 475};
  sim::Buffer frame;
  broker::FrameWriter writer(frame, envelope);
  while (!header.empty()) {
    std::string_view field = TakeUntil(header, '|');
    const std::string_view key = TakeUntil(field, '=');
    std::string value(field);
    if (key == "i" || key == "properties") {
      std::ranges::replace(value, ':', '\1');
      std::ranges::replace(value, ',', '\2');
    }
    writer.Field(key, value);
  }
  writer.Finish(line);
  return frame;
}

}  // namespace

Servers::Servers(broker::Version version)
    : options_{.name = "a",
               .settings = SettingsOf(version),
               .topics = {{"t", {1, 1}}},
               .consumer_groups = {"g"}},
      nameserver_(machine_.world.AddNode("nameserver",
                                         sim::With(RunNameserver, options_.settings.version))),
      client_(machine_.world.AddNode("client", sim::Idle)),
      process_(machine_.host) {
  options_.nameservers = {nameserver_.address(broker::kNameserverPort)};
  options_.advertised = machine_.node.address(broker::kBrokerPort);
  options_.advertised_replication = machine_.node.address(broker::kReplicationPort);
  Start();
}

// A broker may refuse a damaged store.
sim::Task<> Servers::RunBroker() {
  (co_await broker::RunBroker(machine_.host, options_)).IgnoreError();
}

void Servers::Start() {
  process_.Spawn(RunBroker());
  machine_.world.RunFor(500ms);
}

void Servers::Kill() { process_.Cancel(); }

std::unique_ptr<sim::Stream> Servers::Connect(sim::Address server) {
  auto stream = Await(machine_.world, client_, client_.host().network().Connect(server, 1s));
  return stream.ok() ? *std::move(stream) : nullptr;
}

void Servers::Play(std::string_view script) {
  const auto to_broker = Connect(options_.advertised);
  const auto to_nameserver = Connect(options_.nameservers[0]);
  for (int waits = 0; !script.empty();) {
    std::string_view line = TakeUntil(script, '\n');
    if (line.empty()) {
      if (++waits <= 8) machine_.world.RunFor(1s);
      continue;
    }
    sim::Stream* stream = line.starts_with('n') ? to_nameserver.get() : to_broker.get();
    if (line.starts_with('n')) line.remove_prefix(1);
    if (stream == nullptr) continue;
    stream->Send(FrameOf(line).view());
    machine_.world.RunFor(20ms);
    stream->Consume(stream->received().size());
  }
}

bool Servers::Answers() {
  const auto stream = Connect(options_.advertised);
  if (stream == nullptr) return false;
  stream->Send(FrameOf("30|topic=t|queueId=0").view());
  return machine_.world.RunUntil([&] { return !stream->received().empty(); }, 5s);
}

}  // namespace hotfire::fuzz
