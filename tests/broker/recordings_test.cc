// Our decoders, store and slave against bytes that Apache RocketMQ 4.9.8 wrote. The recordings are
// not part of this repository, and the tests are skipped without them.
#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/replication/slave.h"
#include "hotfire/broker/server/metadata.h"
#include "hotfire/tests/broker/contents.h"

namespace hotfire::broker {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Json = nlohmann::json;
using Strings = std::map<std::string, std::string>;

class Recordings : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(folder_)) GTEST_SKIP() << "no recordings in " << folder_;
  }

  const fs::path folder_ = HOTFIRE_SOURCE_DIR "/../shared/rocketmq/recordings";
};

std::vector<Json> ReadLines(const fs::path& path) {
  std::vector<Json> lines;
  std::ifstream in(path);
  for (std::string line; std::getline(in, line);) lines.push_back(Json::parse(line));
  return lines;
}

// Each conversation in order.
std::vector<Json> ReadWire(const fs::path& folder) {
  const std::set<fs::path> paths(fs::directory_iterator(folder / "wire"), {});
  std::vector<Json> lines;
  for (const fs::path& path : paths) std::ranges::move(ReadLines(path), std::back_inserter(lines));
  return lines;
}

std::string BytesOf(const Json& line) {
  return absl::HexStringToBytes(line.at("hex").get<std::string>());
}

Strings FieldsOf(const Frame& frame) {
  Strings fields;
  for (const auto& [key, value] : frame.fields()) fields.emplace(key, value);
  return fields;
}

TEST_F(Recordings, EveryFrameDecodesToItsHeader) {
  const std::vector<Json> lines = ReadWire(folder_);
  ASSERT_FALSE(lines.empty());
  for (const Json& line : lines) {
    Json recorded = line.at("header");
    recorded.emplace("extFields", Json::object());
    recorded.emplace("remark", "");
    const auto frame = Frame::Decode(BytesOf(line));
    ASSERT_TRUE(frame.ok()) << recorded;
    const Envelope& envelope = frame->envelope();
    const Json decoded = {{"code", envelope.code},
                          {"extFields", FieldsOf(*frame)},
                          {"flag", envelope.flag},
                          {"language", envelope.language},
                          {"opaque", envelope.opaque},
                          {"remark", envelope.remark},
                          {"serializeTypeCurrentRPC", envelope.binary ? "ROCKETMQ" : "JSON"},
                          {"version", envelope.version}};
    EXPECT_EQ(decoded, recorded);
  }
}

std::string TextOf(const auto& value) { return fmt::to_string(value); }
std::string TextOf(std::string_view value) { return std::string(value); }
std::string TextOf(std::optional<int32_t> value) { return value ? TextOf(*value) : ""; }

// Each field that we know holds what was recorded, or nothing if it was absent.
template <typename Header>
void ExpectHeader(const Frame& frame) {
  const std::optional<Header> header = frame.Parse<Header>();
  ASSERT_TRUE(header);
  const Strings recorded = FieldsOf(frame);
  Header::Fields(*header, [&]<typename T>(const char* key, T value, bool /*may_lack*/ = false) {
    const auto found = recorded.find(key);
    EXPECT_EQ(TextOf(value), found == recorded.end() ? TextOf(T{}) : found->second) << key;
  });
}

// Decodes the body and encodes it again. Another JSON parser then compares the two.
template <typename Decode, typename Encode>
void ExpectBody(Frame& frame, Decode decode, Encode encode) {
  const Json recorded = Json::parse(frame.body());
  const auto decoded = decode(frame.ReadBody());
  ASSERT_TRUE(decoded) << recorded;
  EXPECT_EQ(Json::parse(encode(*decoded).view()), recorded);
}

void ExpectHeartbeat(Frame& frame) {
  const Json recorded = Json::parse(frame.body());
  Heartbeat expected{.client_id = recorded.at("clientID")};
  for (const Json& producer : recorded.at("producerDataSet")) {
    expected.producer_groups.push_back(producer.at("groupName"));
  }
  for (const Json& entry : recorded.at("consumerDataSet")) {
    Heartbeat::Consumer& consumer = expected.consumers.emplace_back();
    consumer.group = entry.at("groupName");
    consumer.from_first = entry.at("consumeFromWhere") == "CONSUME_FROM_FIRST_OFFSET";
    for (const Json& each : entry.at("subscriptionDataSet")) {
      consumer.subscriptions.push_back(
          {each.at("topic"), each.at("subString"), each.at("subVersion")});
    }
  }
  EXPECT_TRUE(DecodeHeartbeat(frame.ReadBody()) == expected) << recorded;
}

void ExpectRegistration(Frame& frame) {
  ExpectHeader<RegisterBrokerHeader>(frame);
  EXPECT_EQ(FieldsOf(frame).at("bodyCrc32"), fmt::to_string(Crc(frame.body())));
  ExpectBody(frame, DecodeRegistration, EncodeRegistration);
}

void ExpectRoute(Frame& frame) {
  ExpectBody(frame, DecodeRoute, [](const Route& route) { return EncodeRoute(route, true); });
}

void ExpectConsumerList(Frame& frame) { ExpectBody(frame, DecodeConsumerList, EncodeConsumerList); }

// The records encode to the very bytes that they came from.
void ExpectPulled(Frame& frame) {
  ExpectHeader<PullReply>(frame);
  sim::Buffer encoded;
  std::string_view rest = frame.body();
  while (const std::optional<Record> record = TakeRecord(rest)) {
    EXPECT_EQ(record->body_crc, Crc(record->body));
    AppendRecord(encoded, *record);
  }
  EXPECT_FALSE(encoded.empty());
  EXPECT_EQ(encoded.view(), frame.body());
}

TEST_F(Recordings, RequestsAndRepliesParse) {
  enum Side { kRequest, kSuccess };
  const std::map<std::pair<int32_t, Side>, std::function<void(Frame&)>> checks = {
      {{request::kSendV1, kRequest}, ExpectHeader<SendV1Header>},
      {{request::kSendV1, kSuccess}, ExpectHeader<SendReply>},
      {{request::kSend, kRequest}, ExpectHeader<SendHeader>},
      {{request::kSend, kSuccess}, ExpectHeader<SendReply>},
      {{request::kPull, kRequest}, ExpectHeader<PullHeader>},
      {{request::kPull, kSuccess}, ExpectPulled},
      {{request::kQueryOffset, kRequest}, ExpectHeader<QueryOffsetHeader>},
      {{request::kQueryOffset, kSuccess}, ExpectHeader<OffsetReply>},
      {{request::kUpdateOffset, kRequest}, ExpectHeader<UpdateOffsetHeader>},
      {{request::kMinOffset, kRequest}, ExpectHeader<QueueHeader>},
      {{request::kMaxOffset, kRequest}, ExpectHeader<QueueHeader>},
      {{request::kMaxOffset, kSuccess}, ExpectHeader<OffsetReply>},
      {{request::kHeartbeat, kRequest}, ExpectHeartbeat},
      {{request::kUnregisterClient, kRequest}, ExpectHeader<UnregisterClientHeader>},
      {{request::kConsumerList, kRequest}, ExpectHeader<GroupHeader>},
      {{request::kConsumerList, kSuccess}, ExpectConsumerList},
      {{request::kConsumersChanged, kRequest}, ExpectHeader<GroupHeader>},
      {{request::kRegisterBroker, kRequest}, ExpectRegistration},
      {{request::kUnregisterBroker, kRequest}, ExpectHeader<UnregisterBrokerHeader>},
      {{request::kRoute, kRequest}, ExpectHeader<RouteHeader>},
      {{request::kRoute, kSuccess}, ExpectRoute}};
  std::map<std::pair<std::string, int32_t>, int32_t> asked;  // Codes, by sender and opaque.
  std::set<std::pair<int32_t, Side>> used;
  for (const Json& line : ReadWire(folder_)) {
    SCOPED_TRACE(line.at("header").dump());
    auto frame = Frame::Decode(BytesOf(line));
    ASSERT_TRUE(frame.ok());
    const bool reply = frame->envelope().is_response();
    int32_t& code = asked[{line.at(reply ? "to" : "from"), frame->envelope().opaque}];
    if (!reply) code = frame->code();
    const auto check = checks.find({code, reply ? kSuccess : kRequest});
    if (check == checks.end() || (reply && frame->code() != response::kSuccess)) continue;
    check->second(*frame);
    used.insert(check->first);
  }
  EXPECT_EQ(used.size(), checks.size());
}

void InstallArchive(const fs::path& archive, sim::VirtualDisk& disk) {
  std::string scratch = testing::TempDir() + "hotfire-store-XXXXXX";
  ASSERT_NE(mkdtemp(scratch.data()), nullptr);
  std::array<std::string, 3> words = {"tar", "-xzf" + archive.string(), "-C" + scratch};
  const std::array<char*, 4> arguments = {words[0].data(), words[1].data(), words[2].data()};
  pid_t tar = 0;
  int status = -1;
  ASSERT_EQ(posix_spawnp(&tar, "tar", nullptr, nullptr, arguments.data(), environ), 0);
  waitpid(tar, &status, 0);
  ASSERT_EQ(status, 0);
  const fs::path root = fs::path(scratch) / "store";
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(root)) {
    if (!file.is_regular_file()) continue;
    std::ifstream in(file.path(), std::ios::binary);
    disk.Install(file.path().lexically_relative(root),
                 std::string(std::istreambuf_iterator<char>(in), {}));
  }
  fs::remove_all(scratch);
}

BrokerSettings ReadSettings(const fs::path& path) {
  BrokerSettings settings;
  std::ifstream in(path);
  for (std::string key, value; std::getline(in, key, '=') && std::getline(in, value);) {
    const sim::Status status = settings.Set(key, value);
    EXPECT_TRUE(status.ok() || absl::IsNotFound(status)) << status;
  }
  return settings;
}

std::string TextOf(const Record& record) {
  constexpr int32_t kCompressed = 1;
  if ((record.sys_flag & kCompressed) == 0) return std::string(record.body);
  std::string text(1 << 16, '\0');
  uLongf size = text.size();
  EXPECT_EQ(uncompress(reinterpret_cast<Bytef*>(text.data()), &size,
                       reinterpret_cast<const Bytef*>(record.body.data()), record.body.size()),
            Z_OK);
  return text.substr(0, size);
}

// As expected.json lists it.
Json Describe(const Stored& stored) {
  const Record record = stored.record();
  Strings properties;
  for (std::string_view rest = record.properties; !rest.empty();) {
    const property::Pair pair = property::Take(rest);
    properties.emplace(pair.name, pair.value);
  }
  const auto find = [&](std::string_view name) {
    const std::string_view value = property::Find(record.properties, name);
    return value.empty() ? Json() : Json(value);
  };
  return {{"topic", record.topic},
          {"queue", record.queue_id},
          {"queueOffset", record.queue_offset},
          {"commitLogOffset", record.log_offset},
          {"size", stored.entry.size},
          {"tags", find("TAGS")},
          {"keys", find("KEYS")},
          {"body", TextOf(record)},
          {"flag", record.flag},
          {"sysFlag", record.sys_flag},
          {"bodyCRC", record.body_crc},
          {"reconsumeTimes", record.reconsume_times},
          {"preparedTransactionOffset", record.prepared_offset},
          {"bornTimestamp", record.born_timestamp},
          {"storeTimestamp", record.store_timestamp},
          {"properties", properties},
          {"tagsCode", stored.entry.tag_code}};
}

class RecordedStore : public Recordings {
 protected:
  void SetUp() override {
    Recordings::SetUp();
    if (IsSkipped()) return;
    InstallArchive(folder_ / "store/store.tar.gz", machine_.disk);
    settings_ = ReadSettings(folder_ / "store/broker.conf");
    expected_ = Json::parse(std::ifstream(folder_ / "store/expected.json"));
  }

  void ExpectMessages(const Json& messages) {
    Store store(machine_.host, settings_);
    ASSERT_EQ(machine_.Await(store.Open()), absl::OkStatus());
    std::map<std::pair<std::string, int32_t>, Json> queues;
    for (const Json& message : messages) {
      queues[{message.at("topic"), message.at("queue")}].push_back(message);
    }
    for (const auto& [name, listed] : queues) {
      Json found;
      const ConsumeQueue& queue = store.queue(name.first, name.second);
      for (const Stored& each : ReadQueue(machine_, store, queue)) found.push_back(Describe(each));
      EXPECT_EQ(found, listed);
    }
    const Json& last = messages.back();
    EXPECT_EQ(store.log().end(),
              last.at("commitLogOffset").get<uint64_t>() + last.at("size").get<uint64_t>());
  }

  sim::Machine machine_;
  BrokerSettings settings_;
  Json expected_;
};

TEST_F(RecordedStore, YieldsItsRecordsAndTagCodes) { ExpectMessages(expected_.at("messages")); }

TEST_F(RecordedStore, RebuildsItsQueuesAfterACrash) {
  machine_.disk.Install("abort", "");
  ExpectMessages(expected_.at("messages"));
}

TEST_F(RecordedStore, YieldsItsTopicsAndConsumerOffsets) {
  const BrokerOptions options;
  Metadata metadata(machine_.host, options);
  ASSERT_EQ(machine_.Await(metadata.Load()), absl::OkStatus());
  Json found;
  for (const auto& [name, offsets] : *metadata.offsets()) {
    for (const auto& [id, offset] : offsets) found[name][std::to_string(id)] = offset;
  }
  EXPECT_EQ(found, expected_.at("consumerOffsets"));
  // It gains the system topics that 4.9 lacks.
  const Json loaded = Json::parse(metadata.topics().text().view()).at("topicConfigTable");
  const Json saved = Json::parse(machine_.disk.Peek("config/topics.json")).at("topicConfigTable");
  ASSERT_FALSE(saved.empty());
  for (const auto& [name, config] : saved.items()) EXPECT_EQ(loaded.at(name), config);
}

TEST_F(RecordedStore, IsRefusedUnderAnotherSegmentSize) {
  settings_.mapped_file_size_commit_log *= 2;
  Store store(machine_.host, settings_);
  EXPECT_EQ(machine_.Await(store.Open()).code(), absl::StatusCode::kFailedPrecondition);
}

// Plays the master's side of one connection, and expects the slave's. A heartbeat takes 5 s.
void PlayMaster(sim::Machine& machine, Store& store, const BrokerSettings& settings,
                const std::vector<Json>& lines, int connection) {
  auto listener = machine.host.network().Listen(kReplicationPort);
  ASSERT_TRUE(listener.ok());
  ReplicationSlave slave(machine.host, settings, store);
  slave.Follow(machine.node.address(kReplicationPort));
  const auto accepted = machine.Await((*listener)->Accept());
  ASSERT_TRUE(accepted.ok());
  sim::Stream& stream = **accepted;
  const auto receive = [](sim::Stream& from, size_t count, sim::Instant by) -> sim::Task<bool> {
    co_return (co_await from.Receive(count, by)).ok();
  };
  for (const Json& line : lines) {
    if (line.at("connection") != connection) continue;
    const std::string bytes = BytesOf(line);
    if (line.at("from") == "master") {
      stream.Send(bytes);
      continue;
    }
    ASSERT_TRUE(machine.Await(receive(stream, bytes.size(), machine.host.DeadlineIn(6s)))) << line;
    EXPECT_EQ(stream.received(), bytes) << line;
    stream.Consume(bytes.size());
  }
}

TEST_F(Recordings, OurSlaveFollowsApachesMaster) {
  const std::vector<Json> lines = ReadLines(folder_ / "ha.jsonl");
  sim::Machine machine;
  const BrokerSettings settings{.broker_role = BrokerRole::kSlave};
  std::optional<Store> store;
  for (const int connection : {1, 2}) {
    ASSERT_EQ(machine.Await(store.emplace(machine.host, settings).Open()), absl::OkStatus());
    PlayMaster(machine, *store, settings, lines, connection);
  }
  machine.world.RunFor(1s);
  std::vector<std::string> bodies;
  for (const Stored& each : ReadQueue(machine, *store, store->queue("HA", 0))) {
    bodies.emplace_back(each.record().body);
  }
  EXPECT_THAT(bodies, testing::ElementsAre("replicated 0", "replicated 1", "replicated 2",
                                           "slave down 0", "slave down 1", "replicated 3"));
}

}  // namespace
}  // namespace hotfire::broker
