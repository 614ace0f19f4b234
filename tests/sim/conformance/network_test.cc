#include "hotfire/sim/runtime/network.h"

#include "hotfire/sim/runtime/task_group.h"
#include "hotfire/tests/sim/conformance/conformance.h"

namespace hotfire::sim {
namespace {

using namespace std::chrono_literals;
using enum absl::StatusCode;

// More than a kernel's socket buffers hold.
constexpr size_t kFlood = 16 << 20;

struct Pair {
  std::unique_ptr<Stream> client;
  std::unique_ptr<Stream> server;
};

Task<Pair> Connect(Host& host) {
  const auto listener = Must(host.network().Listen(0));
  auto client = Must(co_await host.network().Connect(listener->address(), 10s));
  auto server = Must(co_await listener->Accept());
  co_return Pair{std::move(client), std::move(server)};
}

// Bytes in which a shift, a gap or a repeat shows.
std::string_view Noise(size_t size) {
  static const std::string kNoise = [] {
    std::string bytes(kFlood, '\0');
    Random random(1);
    for (char& byte : bytes) byte = static_cast<char>(random.Next());
    return bytes;
  }();
  return std::string_view(kNoise).substr(0, size);
}

// Up to half a MiB, with each order of magnitude as likely as the next.
size_t DrawSize(Random& random) {
  const uint64_t bits = random.Below(20);
  return random.Below(uint64_t{1} << bits);
}

Task<Status> Receive(Stream& stream, size_t count) { co_return co_await stream.Receive(count); }
Task<Status> Write(Stream& stream, std::string_view bytes) {
  co_return co_await stream.Write(bytes);
}
Task<> Keep(Task<Status> task, std::optional<Status>& result) { result = co_await task; }

// Reads until the stream fails, and expects that failure.
Task<std::string> ReadAll(Stream& stream, absl::StatusCode ending = kOutOfRange) {
  std::string all;
  Status status;
  while (status.ok()) {
    status = co_await stream.Receive(1);
    all += stream.received();
    stream.Consume(stream.received().size());
  }
  EXPECT_EQ(status.code(), ending);
  co_return all;
}

// Sends until a writer has to wait, and says how much that took.
Task<size_t> Congest(Host& host, Stream& stream) {
  constexpr size_t kPiece = 64 << 10;
  for (size_t sent = kPiece; sent <= kFlood; sent += kPiece) {
    const Status status =
        co_await stream.Write(Noise(sent).substr(sent - kPiece), host.Now() + 100ms);
    if (status.code() == kDeadlineExceeded) co_return sent;
    Must(status);
  }
  throw std::runtime_error("the writer never had to wait");
}

CONFORMANCE_TEST(Stream, CarriesBytesBothWays) {
  const Pair pair = co_await Connect(host);
  Must(co_await pair.client->Write("ping"));
  Must(co_await pair.server->Receive(4));
  EXPECT_EQ(pair.server->received(), "ping");
  pair.server->Consume(1);
  EXPECT_EQ(pair.server->received(), "ing");
  pair.server->Send("");
  pair.server->Send(std::string_view("p\0ng", 4));
  Must(co_await pair.client->Receive(4));
  EXPECT_EQ(pair.client->received(), std::string_view("p\0ng", 4));
  Must(co_await pair.client->Receive(0));
}

CONFORMANCE_TEST(Stream, KeepsOrderWhateverTheSizesOfWritesAndReads) {
  const Pair pair = co_await Connect(host);
  const auto write = [](Stream& stream, std::string_view bytes) -> Task<> {
    for (Random sizes(2); !bytes.empty();) {
      const std::string_view piece = bytes.substr(0, DrawSize(sizes));
      Must(co_await stream.Write(piece));
      bytes.remove_prefix(piece.size());
    }
  };
  std::string_view expected = Noise(4 << 20);
  TaskGroup tasks(host);
  tasks.Spawn(write(*pair.client, expected));
  for (Random sizes(3); !expected.empty();) {
    const std::string_view piece = expected.substr(0, DrawSize(sizes));
    Must(co_await pair.server->Receive(piece.size()));
    if (!pair.server->received().starts_with(piece)) throw std::runtime_error("bytes differ");
    pair.server->Consume(piece.size());
    expected.remove_prefix(piece.size());
  }
}

CONFORMANCE_TEST(Stream, ReceivesOneMessageLargerThanEveryBuffer) {
  const Pair pair = co_await Connect(host);
  std::optional<Status> written;
  TaskGroup tasks(host);
  tasks.Spawn(Keep(Write(*pair.client, Noise(kFlood)), written));
  Must(co_await pair.server->Receive(kFlood));
  EXPECT_TRUE(pair.server->received() == Noise(kFlood));
  pair.server->Consume(kFlood);
  co_await tasks.Join();
  Must(*written);
}

CONFORMANCE_TEST(Stream, StaysUsableAfterATimeoutOrACancelledReceive) {
  const Pair pair = co_await Connect(host);
  pair.client->Send("ab");
  const Instant deadline = host.Now() + 20ms;
  const Status late = co_await pair.server->Receive(4, deadline);
  EXPECT_EQ(late.code(), kDeadlineExceeded);
  EXPECT_GE(host.Now(), deadline);
  const auto cancelled = co_await WithTimeout(host, 5ms, Receive(*pair.server, 4));
  EXPECT_FALSE(cancelled.has_value());
  pair.client->Send("cd");
  Must(co_await pair.server->Receive(4));
  EXPECT_EQ(pair.server->received(), "abcd");
}

CONFORMANCE_TEST(Stream, EndsAfterAllThatWasSentHoweverMuch) {
  for (const size_t size : {size_t{0}, size_t{3}, kFlood}) {
    Pair pair = co_await Connect(host);
    pair.client->Send(Noise(size));
    pair.client.reset();
    const std::string all = co_await ReadAll(*pair.server);
    EXPECT_TRUE(all == Noise(size)) << all.size() << " of " << size << " bytes";
  }
}

CONFORMANCE_TEST(Stream, KeepsAShortMessageReadableAfterTheEnd) {
  const Pair pair = co_await Connect(host);
  pair.client->Send("abc");
  pair.client->Close();
  const Status ended = co_await pair.server->Receive(4);
  EXPECT_EQ(ended.code(), kOutOfRange);
  Must(co_await pair.server->Receive(3));
  pair.server->Close();
  EXPECT_EQ(pair.server->received(), "abc");
}

CONFORMANCE_TEST(Stream, CloseFailsItsOwnWaitingTasksAndLaterCalls) {
  const Pair pair = co_await Connect(host);
  co_await Congest(host, *pair.client);
  std::optional<Status> received;
  std::optional<Status> written;
  TaskGroup tasks(host);
  tasks.Spawn(Keep(Receive(*pair.client, 1), received));
  tasks.Spawn(Keep(Write(*pair.client, Noise(kFlood)), written));
  co_await host.Sleep(5ms);
  pair.client->Close();
  pair.client->Close();
  co_await tasks.Join();
  EXPECT_EQ(received->code(), kUnavailable);
  EXPECT_EQ(written->code(), kUnavailable);
  const Status later = co_await pair.client->Write("x");
  EXPECT_EQ(later.code(), kUnavailable);
}

CONFORMANCE_TEST(Stream, FailsWritesSoonAfterThePeerHasGone) {
  Pair pair = co_await Connect(host);
  pair.server.reset();
  Status status = co_await pair.client->Receive(1);
  EXPECT_EQ(status.code(), kOutOfRange);
  for (status = absl::OkStatus(); status.ok(); status = co_await pair.client->Write("x")) {
    co_await host.Sleep(1ms);
  }
  EXPECT_EQ(status.code(), kUnavailable);
}

CONFORMANCE_TEST(Stream, ResetsAWaitingWriterWhenThePeerLeavesBytesUnread) {
  Pair pair = co_await Connect(host);
  co_await Congest(host, *pair.client);
  pair.server.reset();
  const Status written = co_await pair.client->Write(Noise(kFlood));
  EXPECT_EQ(written.code(), kUnavailable);
  co_await ReadAll(*pair.client, kUnavailable);
}

CONFORMANCE_TEST(Stream, HoldsWritersBackUntilThePeerReadsAndLosesNothing) {
  const Pair pair = co_await Connect(host);
  const size_t sent = co_await Congest(host, *pair.client);
  const auto cancelled =
      co_await WithTimeout(host, 20ms, Write(*pair.client, Noise(kFlood).substr(sent)));
  EXPECT_FALSE(cancelled.has_value());

  const auto finish = [](Stream& stream) -> Task<> {
    Must(co_await stream.Write("end"));
    stream.Close();
  };
  TaskGroup tasks(host);
  tasks.Spawn(finish(*pair.client));
  const std::string all = co_await ReadAll(*pair.server);
  EXPECT_TRUE(all == std::string(Noise(kFlood)) + "end") << all.size() << " bytes";
}

CONFORMANCE_TEST(Listener, ReportsTheAddressesOfBothEnds) {
  const auto listener = Must(host.network().Listen(0));
  EXPECT_EQ(listener->address().ip, host.network().ip());
  EXPECT_NE(listener->address().port, 0);
  const auto client = Must(co_await host.network().Connect(listener->address(), Duration::max()));
  const auto server = Must(co_await listener->Accept());
  EXPECT_EQ(client->peer(), listener->address());
  EXPECT_EQ(server->peer().ip, host.network().ip());
  EXPECT_NE(server->peer().port, listener->address().port);
}

CONFORMANCE_TEST(Listener, HoldsItsPortUntilDestroyed) {
  auto listener = Must(host.network().Listen(0));
  const Address address = listener->address();
  EXPECT_EQ(CodeOf(host.network().Listen(address.port)), kAlreadyExists);
  const auto client = Must(co_await host.network().Connect(address, 10s));
  Must(co_await listener->Accept())->Close();
  listener.reset();
  EXPECT_EQ(Must(host.network().Listen(address.port))->address(), address);
}

CONFORMANCE_TEST(Listener, QueuesConnectionsAndLosesNoneToACancelledAccept) {
  const auto listener = Must(host.network().Listen(0));
  const auto cancelled = co_await WithTimeout(host, 5ms, listener->Accept());
  EXPECT_FALSE(cancelled.has_value());
  for (const std::string_view word : {"one", "two", "six"}) {
    Must(co_await host.network().Connect(listener->address(), 10s))->Send(word);
  }
  std::string words;
  for (int count = 0; count < 3; ++count) {
    const auto stream = Must(co_await listener->Accept());
    words += co_await ReadAll(*stream);
  }
  EXPECT_EQ(words, "onetwosix");
}

CONFORMANCE_TEST(Listener, ResetsTheConnectionsThatNobodyAccepted) {
  auto listener = Must(host.network().Listen(0));
  const auto client = Must(co_await host.network().Connect(listener->address(), 10s));
  listener.reset();
  co_await ReadAll(*client, kUnavailable);
}

CONFORMANCE_TEST(Connect, IsRefusedWhereNobodyListens) {
  const auto stream = co_await host.network().Connect(strangers.refusing, 10s);
  EXPECT_EQ(CodeOf(stream), kUnavailable);
}

CONFORMANCE_TEST(Connect, TimesOutOrIsCancelledWhereNobodyAnswers) {
  const Instant before = host.Now();
  const auto stream = co_await host.network().Connect(strangers.silent, 30ms);
  EXPECT_EQ(CodeOf(stream), kDeadlineExceeded);
  EXPECT_GE(host.Now() - before, 30ms);
  const auto cancelled =
      co_await WithTimeout(host, 5ms, host.network().Connect(strangers.silent, 1h));
  EXPECT_FALSE(cancelled.has_value());
  co_await Connect(host);
}

}  // namespace
}  // namespace hotfire::sim
