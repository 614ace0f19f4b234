// Streams, and the effect of each network fault.
#include <absl/cleanup/cleanup.h>
#include <gmock/gmock.h>

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::sim {
namespace {

constexpr uint16_t kPort = 80;

// What one end of a connection has seen.
struct End {
  Stream* stream = nullptr;
  bool reads = true;
  std::string got;
  std::vector<Duration> arrivals;
  StatusCode ending = StatusCode::kOk;
};

Task<> Hold(Host& host, const World& world, Stream& stream, End& end) {
  end.stream = &stream;
  const absl::Cleanup forget = [&] { end.stream = nullptr; };
  while (end.reads && end.ending == StatusCode::kOk) {
    end.ending = (co_await stream.Receive(1)).code();
    if (!stream.received().empty()) end.arrivals.push_back(world.now());
    end.got += stream.received();
    stream.Consume(stream.received().size());
  }
  co_await Idle(host);
}

Task<> Serve(Host& host, const World& world, End& end) {
  const auto listener = host.network().Listen(kPort).value();
  const auto stream = (co_await listener->Accept()).value();
  co_await Hold(host, world, *stream, end);
}

Task<> Call(Host& host, const World& world, End& end) {
  const Address server{World::IpOfNode(0), kPort};
  const auto stream = (co_await host.network().Connect(server, 1s)).value();
  co_await Hold(host, world, *stream, end);
}

// A client and a server, connected by the time 1 s.
struct Pair {
  explicit Pair(WorldOptions options = {}, bool server_reads = true)
      : at_server{.reads = server_reads}, world(std::move(options)) {
    world.RunFor(1s);
  }

  // Sends a byte each way, and waits until it would have come.
  void Exchange() {
    for (End* end : {&at_client, &at_server}) {
      if (end->stream != nullptr) end->stream->Send("x");
    }
    world.RunFor(5s);
  }
  StatusCode Connect(Node& from, Address to, Duration timeout = 10s) {
    return Await(world, from, from.host().network().Connect(to, timeout)).status().code();
  }
  StatusCode Write(std::string_view bytes) {
    const auto write = [](Host& host, Stream& stream, std::string_view all) -> Task<Status> {
      co_return co_await stream.Write(all, host.DeadlineIn(60s));
    };
    return Await(world, client, write(client.host(), *at_client.stream, bytes)).code();
  }

  End at_client;
  End at_server;
  World world;
  VirtualNetwork& network = world.network();
  Node& server = world.AddNode("server", With(Serve, world, at_server));
  Node& client = world.AddNode("client", With(Call, world, at_client));
};

struct Streams : testing::Test, Pair {};

Task<StatusCode> Receive(Stream& stream, size_t count, Instant deadline = kNever) {
  co_return (co_await stream.Receive(count, deadline)).code();
}

TEST_F(Streams, CarryBytesBothWays) {
  Exchange();
  EXPECT_EQ(at_server.got, "x");
  EXPECT_EQ(at_client.got, "x");
  EXPECT_EQ(at_client.stream->peer(), server.address(kPort));
  EXPECT_EQ(at_server.stream->peer().ip, client.ip());
}

TEST_F(Streams, LatencyVariesWithinItsBounds) {
  for (int send = 0; send < 50; ++send) Exchange();
  std::set<Duration> latencies;
  for (const Duration arrival : at_server.arrivals) latencies.insert(arrival % 1s);
  EXPECT_GT(latencies.size(), 40);
  EXPECT_GE(*latencies.begin(), 100us);
  EXPECT_LE(*latencies.rbegin(), 1ms);
}

TEST_F(Streams, SlowLinksAddUpAndHealOneByOne) {
  const LinkFaultId first = network.SlowLink(client, server, 1s);
  network.SlowLink(server, client, 2s);
  Exchange();
  network.Heal(first);
  Exchange();
  for (const End* end : {&at_client, &at_server}) {
    ASSERT_EQ(end->arrivals.size(), 2);
    EXPECT_EQ(end->arrivals[0] / 1s, 1 + 3);
    EXPECT_EQ(end->arrivals[1] / 1s, 6 + 2);
  }
}

TEST_F(Streams, BandwidthSpreadsBytesOverTime) {
  network.Inject({.from = {&client}, .to = {&server}, .bytes_per_second = 100'000});
  at_client.stream->Send(std::string(1'000'000, 'x'));
  world.Run();
  EXPECT_EQ(at_server.got.size(), 1'000'000);
  EXPECT_LT(at_server.arrivals.front(), 2s);
  EXPECT_EQ(at_server.arrivals.back() / 10ms, 1100);
}

TEST_F(Streams, SomeSendsArriveInPieces) {
  for (int send = 0; send < 200; ++send) {
    at_client.stream->Send("0123456789");
    world.RunFor(1s);
  }
  EXPECT_EQ(at_server.got.size(), 2'000);
  EXPECT_GT(at_server.arrivals.size(), 200);
}

TEST_F(Streams, LostPacketsStallTheStreamAndSkipNothing) {
  network.Inject({.from = {&client}, .to = {&server}, .loss = Chance::Percent(20)});
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    at_client.stream->Send({&letter, 1});
    world.RunFor(10ms);
  }
  world.Run();
  EXPECT_EQ(at_server.got, "abcdefghijklmnopqrstuvwxyz");
  EXPECT_GT(at_server.arrivals.back(), 1300ms);
  EXPECT_LT(at_server.arrivals.size(), 26);
}

TEST(Backpressure, HoldsAWriterUntilTheReaderConsumes) {
  Pair pair({.network = {.window = 100}}, /*server_reads=*/false);
  EXPECT_EQ(pair.Write(std::string(100, 'x')), StatusCode::kOk);
  EXPECT_EQ(pair.Write("y"), StatusCode::kDeadlineExceeded);
  pair.world.After(7s, [&] { pair.at_server.stream->Consume(2); });
  EXPECT_EQ(pair.Write("z"), StatusCode::kOk);
  EXPECT_EQ(pair.world.now(), 68s);
}

TEST(Backpressure, LetsAMessageExceedTheWindowIfTheReaderWaitsForIt) {
  Pair pair({.network = {.window = 100}}, /*server_reads=*/false);
  const auto read = [](Stream& stream) -> Task<> { co_await Receive(stream, 2'000); };
  TaskGroup reader(pair.server.host());
  reader.Spawn(read(*pair.at_server.stream));
  EXPECT_EQ(pair.Write(std::string(1'000, 'x')), StatusCode::kOk);
  EXPECT_EQ(pair.Write(std::string(1'000, 'x')), StatusCode::kOk);
  EXPECT_TRUE(reader.empty());
}

TEST(Backpressure, EndsInAResetOnceADarkReaderIsBack) {
  Pair pair({.network = {.window = 100}}, /*server_reads=*/false);
  pair.world.At(2s, [&] { pair.server.PowerLoss(); });
  pair.world.At(9s, [&] { pair.server.Start(); });
  EXPECT_EQ(pair.Write(std::string(200, 'x')), StatusCode::kUnavailable);
  EXPECT_EQ(pair.world.now() / 1s, 9);
}

TEST(Receive, TimesOutAndLeavesTheStreamUsable) {
  Pair pair({}, /*server_reads=*/false);
  Stream& stream = *pair.at_server.stream;
  pair.Write("ab");
  EXPECT_EQ(Await(pair.world, pair.server, Receive(stream, 3, pair.server.host().DeadlineIn(1s))),
            StatusCode::kDeadlineExceeded);
  pair.Write("c");
  EXPECT_EQ(Await(pair.world, pair.server, Receive(stream, 3)), StatusCode::kOk);
  EXPECT_EQ(stream.received(), "abc");
}

TEST(Close, WithUnreadBytesResetsThePeerAndKeepsThemReadable) {
  Pair pair({}, /*server_reads=*/false);
  pair.Exchange();
  Stream& stream = *pair.at_server.stream;
  const std::string_view view = stream.received();
  stream.Close();
  pair.world.RunFor(1s);
  EXPECT_EQ(pair.at_client.ending, StatusCode::kUnavailable);
  pair.client.Kill();
  EXPECT_EQ(view, "x");
  EXPECT_EQ(stream.received(), "x");
}

TEST_F(Streams, CloseComesAfterWhatWasSentAndFailsLocalWaiters) {
  at_client.stream->Send("bye");
  at_client.stream->Close();
  EXPECT_EQ(Write("more"), StatusCode::kUnavailable);
  world.Run();
  EXPECT_EQ(at_server.got, "bye");
  EXPECT_EQ(at_server.ending, StatusCode::kOutOfRange);
  EXPECT_EQ(at_client.ending, StatusCode::kUnavailable);
}

TEST_F(Streams, ResetFailsBothEndsAndDropsWhatWasInFlight) {
  at_client.stream->Send("lost");
  network.ResetConnections(server);
  world.Run();
  EXPECT_EQ(at_server.got, "");
  EXPECT_EQ(at_server.ending, StatusCode::kUnavailable);
  EXPECT_EQ(at_client.ending, StatusCode::kUnavailable);
  EXPECT_EQ(Connect(client, server.address(kPort)), StatusCode::kOk);
}

TEST_F(Streams, KillResetsThePeer) {
  server.Kill();
  world.RunFor(1ms);
  EXPECT_EQ(at_client.ending, StatusCode::kUnavailable);
  EXPECT_EQ(Connect(client, server.address(kPort)), StatusCode::kUnavailable);
}

TEST_F(Streams, PowerLossLeavesThePeerHalfOpenUntilItSends) {
  server.PowerLoss();
  world.RunFor(1h);
  server.Start();
  world.RunFor(1h);
  EXPECT_EQ(at_client.ending, StatusCode::kOk);
  Exchange();
  EXPECT_EQ(at_client.ending, StatusCode::kUnavailable);
}

TEST_F(Streams, BytesToADarkNodeMeetSilenceAndThenAReset) {
  server.PowerLoss();
  Exchange();
  EXPECT_EQ(at_client.ending, StatusCode::kOk);
  server.Start();
  world.Run();
  EXPECT_EQ(at_client.ending, StatusCode::kUnavailable);
  EXPECT_EQ(at_server.got, "");
}

TEST_F(Streams, ANodeThatLostPowerSendsNothingAgain) {
  network.Isolate(client);
  at_client.stream->Send("held up");
  at_client.stream->Close();
  world.RunFor(1s);
  client.PowerLoss();
  network.HealAll();
  world.Run();
  EXPECT_EQ(at_server.got, "");
  EXPECT_EQ(at_server.ending, StatusCode::kOk);
}

TEST_F(Streams, APausedNodeKeepsItsConnections) {
  server.Pause();
  Exchange();
  EXPECT_EQ(at_server.got, "");
  EXPECT_EQ(Connect(client, server.address(kPort)), StatusCode::kOk);
  server.Resume();
  world.Run();
  EXPECT_EQ(at_server.got, "x");
}

TEST_F(Streams, PartitionHoldsBytesUpUntilHealed) {
  const LinkFaultId partition = network.Partition({&client}, {&server});
  Exchange();
  Exchange();
  EXPECT_EQ(at_server.got + at_client.got, "");
  network.Heal(partition);
  world.RunFor(1s);
  EXPECT_EQ(at_server.got, "xx");
  EXPECT_EQ(at_client.got, "xx");
}

TEST_F(Streams, OneWayPartitionCutsOneDirection) {
  network.PartitionOneWay({&client}, {&server});
  Exchange();
  EXPECT_EQ(at_server.got, "");
  EXPECT_EQ(at_client.got, "x");
}

TEST_F(Streams, PartialPartitionLeavesThirdPartiesConnected) {
  Node& third = world.AddNode("third", Idle);
  const auto listener = client.host().network().Listen(kPort).value();
  network.Partition({&client}, {&server});
  EXPECT_EQ(Connect(client, server.address(kPort)), StatusCode::kDeadlineExceeded);
  EXPECT_EQ(Connect(third, server.address(kPort)), StatusCode::kOk);
  EXPECT_EQ(Connect(third, client.address(kPort)), StatusCode::kOk);
}

TEST_F(Streams, AnIsolatedNodeReachesOnlyItself) {
  network.Isolate(server);
  Node& later = world.AddNode("later", Idle);
  EXPECT_EQ(Connect(client, server.address(kPort)), StatusCode::kDeadlineExceeded);
  EXPECT_EQ(Connect(later, server.address(kPort)), StatusCode::kDeadlineExceeded);
  EXPECT_EQ(Connect(server, {kLoopback, kPort}), StatusCode::kOk);
}

TEST_F(Streams, ConnectIsRefusedQuicklyOrHangs) {
  EXPECT_EQ(Connect(client, server.address(81)), StatusCode::kUnavailable);
  EXPECT_EQ(world.now() / 1s, 1);
  EXPECT_EQ(Connect(client, {World::IpOfNode(9), kPort}), StatusCode::kDeadlineExceeded);
  EXPECT_EQ(world.now() / 1s, 11);
  server.PowerLoss();
  EXPECT_EQ(Connect(client, server.address(kPort)), StatusCode::kDeadlineExceeded);
  EXPECT_EQ(world.now() / 1s, 21);
}

TEST_F(Streams, HangingConnectRetriesWithBackoff) {
  network.Isolate(server);
  world.After(4s, [&] { network.HealAll(); });
  EXPECT_EQ(Connect(client, server.address(kPort), Duration::max()), StatusCode::kOk);
  EXPECT_EQ(world.now() / 1s, 1 + 1 + 2 + 4);
}

TEST_F(Streams, ListenerOwnsItsPortAndResetsWhatItNeverAccepted) {
  Network& card = server.host().network();
  EXPECT_EQ(card.Listen(kPort).status().code(), StatusCode::kAlreadyExists);
  auto listener = card.Listen(0).value();
  const Address address = listener->address();
  const auto stream = Await(world, client, client.host().network().Connect(address, 1s)).value();
  listener.reset();
  EXPECT_EQ(Await(world, client, Receive(*stream, 1)), StatusCode::kUnavailable);
  EXPECT_TRUE(card.Listen(address.port).ok());
}

class Censor final : public StreamTap {
 public:
  explicit Censor(size_t& consumed) : consumed_(consumed) {}

  std::string_view OnSend(Direction direction, std::string_view bytes) override {
    return direction == Direction::kToServer && bytes == "secret" ? "" : bytes;
  }
  void OnConsume(Direction /*direction*/, size_t count) override { consumed_ += count; }

 private:
  size_t& consumed_;
};

TEST_F(Streams, TapDropsWholeSendsAndSeesWhatIsConsumed) {
  size_t consumed = 0;
  network.SetTap([&](Node&, Node&, uint16_t) { return std::make_unique<Censor>(consumed); });
  for (Node* node : {&server, &client}) {
    node->Kill();
    node->Start();
  }
  world.Run();
  for (const char* word : {"a", "secret", "b"}) Write(word);
  world.Run();
  EXPECT_EQ(at_server.got, "ab");
  EXPECT_EQ(consumed, 2);
}

TEST(AnyLinkFaults, DelayBytesAndNeverSkipOrReorderThem) {
  for (uint64_t seed = 1; seed <= 200; ++seed) {
    Pair pair({.seed = seed, .network = {.split = Chance::OneIn(2)}});
    Random random(seed);
    std::string sent;
    for (int round = 0; round < 30; ++round) {
      const std::string bytes(random.Below(1 << random.Below(18)), static_cast<char>(round));
      pair.at_client.stream->Send(bytes);
      sent += bytes;
      if (random.Happens(Chance::OneIn(3))) pair.network.HealAll();
      pair.network.Inject({.from = {&pair.client},
                           .to = {&pair.server},
                           .cut = random.Happens(Chance::OneIn(4)),
                           .extra_latency = random.Between(0ms, 5ms),
                           .bytes_per_second = random.Below(3) * 1'000'000,
                           .loss = Chance::Percent(random.Below(5))});
      pair.world.RunFor(random.Between(0ms, 50ms));
    }
    pair.at_client.stream->Close();
    pair.network.HealAll();
    pair.world.Run();
    ASSERT_TRUE(pair.at_server.got == sent) << "seed " << seed;
    ASSERT_EQ(pair.at_server.ending, StatusCode::kOutOfRange) << "seed " << seed;
  }
}

}  // namespace
}  // namespace hotfire::sim
