// What only the live host does. The conformance suite has all that it shares with the simulator.
#include "hotfire/sim/live/live.h"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "hotfire/sim/runtime/disk.h"
#include "hotfire/sim/runtime/network.h"
#include "hotfire/sim/runtime/task_group.h"
#include "hotfire/tests/sim/live/fixtures.h"

namespace hotfire::sim {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using enum absl::StatusCode;

constexpr size_t kFlood = 16 << 20;

Task<> DoNothing(Host& /*host*/) { co_return; }

// Connects to `peer`, sends more than the kernel holds, and closes.
Task<> Flood(Host& host, Address peer) {
  Must(co_await host.network().Connect(peer, 10s))->Send(std::string(kFlood, 'x'));
}

// Accepts one connection and reads it out: the byte count, and the errno that ended it or 0.
std::pair<size_t, int> ReadOneConnection(const RawSocket& listener) {
  const Descriptor connection(::accept(listener.get(), nullptr, nullptr));
  std::string buffer(1 << 16, '\0');
  for (size_t total = 0;;) {
    const ssize_t count = ::read(connection.get(), buffer.data(), buffer.size());
    if (count <= 0) return {total, count == 0 ? 0 : errno};
    total += count;
  }
}

// Lowers one of this process's limits for as long as it lives.
class Limit {
 public:
  Limit(int resource, rlim_t value) : resource_(resource) {
    HOTFIRE_ASSERT(::getrlimit(resource, &before_) == 0);
    const rlimit lowered{value, before_.rlim_max};
    HOTFIRE_ASSERT(::setrlimit(resource, &lowered) == 0);
  }
  ~Limit() { ::setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

class Live : public ::testing::Test {
 protected:
  TemporaryFolder folder;
  LiveOptions options{.root = folder / "new/root/", .log = nullptr};
};

TEST_F(Live, KeepsFilesUnderTheRootFromOneRunToTheNext) {
  Must(RunLive(options, [](Host& host) -> Task<> {
    Must(co_await ReplaceFile(host.disk(), "a/b", "kept"));
  }));
  EXPECT_EQ(fs::file_size(folder / "new/root/a/b"), 4U);
  Must(RunLive(options, [](Host& host) -> Task<> {
    const std::string contents = Must(co_await ReadFile(host.disk(), "a/b"));
    EXPECT_EQ(contents, "kept");
  }));
}

TEST_F(Live, RefusesARootThatIsUnnamedAFileOrInUse) {
  std::ofstream(folder / "file") << "x";
  EXPECT_EQ(RunLive({}, DoNothing).code(), kInvalidArgument);
  EXPECT_EQ(RunLive({.root = folder / "file"}, DoNothing).code(), kInvalidArgument);
  const Descriptor held = Must(ClaimRoot(options.root));
  EXPECT_EQ(RunLive(options, DoNothing).code(), kAlreadyExists);
}

TEST_F(Live, FollowsNoSymbolicLinkOutOfTheRoot) {
  fs::create_directories(options.root);
  fs::create_directories(folder / "outside");
  std::ofstream(folder / "outside/file") << "x";
  fs::create_directory_symlink(folder / "outside", options.root + "door");
  fs::create_symlink(folder / "outside/file", options.root + "link");
  Must(RunLive(options, [](Host& host) -> Task<> {
    Disk& disk = host.disk();
    Must(co_await disk.Open("mine", OpenMode::kCreate));
    std::vector<Status> results;
    for (const char* path : {"link", "door/file", "door/new/file"}) {
      results.push_back((co_await disk.Open(path, OpenMode::kCreate)).status());
      results.push_back(co_await disk.Rename("mine", path));
      results.push_back(co_await disk.Remove(path));
    }
    results.push_back((co_await disk.List("door")).status());
    for (const Status& result : results) EXPECT_EQ(result.code(), kInvalidArgument) << result;
    const auto names = Must(co_await disk.List(""));
    EXPECT_EQ(names, std::vector<std::string>{"mine"});
  }));
  EXPECT_EQ(fs::file_size(folder / "outside/file"), 1U);
  EXPECT_FALSE(fs::exists(folder / "outside/new"));
}

TEST_F(Live, TranslatesTheKernelsDiskErrors) {
  EXPECT_EQ(DiskError(ENOSPC, "a").code(), kResourceExhausted);
  EXPECT_EQ(DiskError(EIO, "a").code(), kDataLoss);
  EXPECT_EQ(DiskError(EACCES, "a/b"), absl::PermissionDeniedError("a/b: Permission denied"));
}

TEST_F(Live, ListensOnLoopbackAlone) {
  Must(RunLive(options, [](Host& host) -> Task<> {
    const auto listener = Must(host.network().Listen(0));
    // The kernel's table of sockets: local address and port, no peer, and the state "listening".
    const std::string row =
        fmt::format("{:08X}:{:04X} 00000000:0000 0A", htonl(kLoopback), listener->address().port);
    std::stringstream table;
    table << std::ifstream("/proc/self/net/tcp").rdbuf();
    EXPECT_NE(table.str().find(row), std::string::npos);
    co_return;
  }));
}

TEST_F(Live, AcceptsOnceADescriptorIsFree) {
  int complaints = 0;
  std::optional<Limit> limit;
  options.log = [&](const LogRecord& record) {
    complaints += record.event == "accept-failed";
    limit.reset();
  };
  const auto accept = [](Host& host, std::optional<Limit>& lowered) -> Task<> {
    const auto listener = Must(host.network().Listen(0));
    const auto client = Must(co_await host.network().Connect(listener->address(), 10s));
    // UBSan needs descriptors to check a type that it has not met, so let it meet these first.
    const RawSocket refusing;
    const auto refused = co_await host.network().Connect(refusing.address(), 10s);
    host.Log("refused", "error", refused.status().ToString());
    lowered.emplace(RLIMIT_NOFILE, 0);
    Must(co_await listener->Accept());
  };
  Must(RunLive(options, [&](Host& host) { return accept(host, limit); }));
  EXPECT_EQ(complaints, 1);
}

TEST_F(Live, SendsWhatAClosedStreamHadLeftBeforeItReturns) {
  const RawSocket peer;
  ASSERT_EQ(::listen(peer.get(), 1), 0);
  std::pair<size_t, int> read;
  std::thread reader([&] { read = ReadOneConnection(peer); });
  EXPECT_EQ(RunLive(options, [&](Host& host) { return Flood(host, peer.address()); }).code(), kOk);
  reader.join();
  EXPECT_EQ(read, std::pair(kFlood, 0));
}

TEST_F(Live, ResetsAPeerThatTakesNothingRatherThanEndTheStreamEarly) {
  const RawSocket peer;
  ASSERT_EQ(::listen(peer.get(), 1), 0);
  options.linger = 20ms;
  Must(RunLive(options, [&](Host& host) { return Flood(host, peer.address()); }));
  EXPECT_EQ(ReadOneConnection(peer).second, ECONNRESET);
}

TEST_F(Live, AsksTheProcessToStopOnEitherSignalEvenWhileItIsBusy) {
  const auto work = [](Host& host, int signal) -> Task<> {
    std::raise(signal);
    std::raise(signal);  // As timeout does.
    while (!host.stopping().is_set()) co_await host.Yield();
    Must(co_await ReplaceFile(host.disk(), std::to_string(signal), "tidied"));
  };
  for (const int signal : {SIGINT, SIGTERM}) {
    Must(RunLive(options, [&](Host& host) { return work(host, signal); }));
    EXPECT_TRUE(fs::exists(options.root + std::to_string(signal)));
  }
}

TEST_F(Live, EndsAProcessThatOutlastsTheGraceOrIsSignalledTwice) {
  const auto ignore = [](Host& host, int signals) -> Task<> {
    std::raise(SIGTERM);
    co_await host.stopping().Wait();
    co_await host.Sleep(600ms);
    if (signals > 1) std::raise(SIGTERM);
    co_await host.Sleep(30s);
  };
  options.stop_grace = 1h;
  EXPECT_EQ(RunLive(options, [&](Host& host) { return ignore(host, 2); }).code(), kAborted);
  options.stop_grace = 5ms;
  EXPECT_EQ(RunLive(options, [&](Host& host) { return ignore(host, 1); }).code(), kAborted);
}

TEST_F(Live, ThrowsWhatATaskLeftUncaught) {
  const auto main = [](Host& host) -> Task<> {
    const auto fail = [](Host& on) -> Task<> {
      co_await on.Yield();
      throw std::domain_error("from a task");
    };
    TaskGroup tasks(host);
    tasks.Spawn(fail(host));
    co_await host.Sleep(30s);
  };
  EXPECT_THROW(RunLive(options, main).IgnoreError(), std::domain_error);
}

TEST_F(Live, LogsAndNeverWaitsAtAFaultPoint) {
  std::vector<std::string> lines;
  options.name = "server";
  options.log = [&](const LogRecord& record) { lines.push_back(ToString(record)); };
  Must(RunLive(options, [](Host& host) -> Task<> {
    host.Probe<"live-probe">();
    for (int pass = 0; pass < 1000; ++pass) {
      EXPECT_TRUE(host.FaultPoint<"live-point">().await_ready());
    }
    host.Log("ready", "port", 80);
    co_return;
  }));
  ASSERT_EQ(lines.size(), 1U);
  EXPECT_TRUE(lines[0].ends_with(" server ready port=80")) << lines[0];
}

}  // namespace
}  // namespace hotfire::sim
