#include "hotfire/sim/live/live.h"

#include <cstdio>
#include <random>

#include "hotfire/sim/live/event_loop.h"
#include "hotfire/sim/live/live_disk.h"
#include "hotfire/sim/live/live_network.h"
#include "hotfire/sim/runtime/task_group.h"

namespace hotfire::sim {
namespace {

// Programs such as timeout signal a child and then its group, and mean one request.
constexpr Duration kSameSignal = std::chrono::milliseconds(500);

uint64_t DrawSeed() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

class LiveHost final : public Host {
 public:
  LiveHost(const LiveOptions& options, Descriptor root)
      : options_(options),
        loop_([this] { OnStopSignal(); }),
        network_(*this, loop_, options),
        disk_(*this, loop_, std::move(root)),
        stopping_(*this),
        process_(*this) {
    grace_.Calls<&LiveHost::Abort>(*this);
  }

  Status Run(const std::function<Task<>(Host&)>& main) {
    process_.Spawn(RunProcess(main));
    loop_.Run();
    process_.Cancel();
    if (exception_) std::rethrow_exception(exception_);
    return ending_;
  }

  std::string_view name() const override { return options_.name; }
  Network& network() override { return network_; }
  Disk& disk() override { return disk_; }
  Random& random() override { return random_; }
  Event& stopping() override { return stopping_; }
  Instant Now() override { return EventLoop::Now(); }
  WallTime WallClock() override {
    return std::chrono::floor<Duration>(std::chrono::system_clock::now());
  }
  void Wake(Wakeup& wakeup, Duration after) override { loop_.Wake(wakeup, after); }
  void Fail(std::exception_ptr exception) override {
    if (!exception_) exception_ = std::move(exception);
    loop_.Quit();
  }

 private:
  void ReachProbe(const Site& /*site*/) override {}
  std::optional<Duration> ReachFaultPoint(const Site& /*site*/) override { return std::nullopt; }
  bool logging() const override { return static_cast<bool>(options_.log); }
  void WriteLog(std::string_view event, std::vector<LogField> fields) override {
    options_.log({Now() - began_, name(), event, std::move(fields)});
  }

  Task<> RunProcess(const std::function<Task<>(Host&)>& main) {
    co_await main(*this);
    returned_ = true;
    co_await network_.Drain();
    loop_.Quit();
  }

  void OnStopSignal() {
    if (signalled_) {
      if (Now() - *signalled_ >= kSameSignal) Abort();
      return;
    }
    signalled_ = Now();
    Log("stop");
    stopping_.Set();
    Wake(grace_, options_.stop_grace);
  }

  void Abort() {
    ending_ = absl::AbortedError(returned_ ? "stopped with bytes still unsent"
                                           : "stopped before the main task returned");
    loop_.Quit();
  }

  const LiveOptions& options_;
  const Instant began_ = EventLoop::Now();
  Random random_{DrawSeed()};
  std::optional<Instant> signalled_;
  bool returned_ = false;
  Status ending_;
  std::exception_ptr exception_;
  EventLoop loop_;
  LiveNetwork network_;
  LiveDisk disk_;
  Event stopping_;
  Wakeup grace_;
  TaskGroup process_;
};

}  // namespace

void LogToStandardError(const LogRecord& record) { fmt::print(stderr, "{}\n", ToString(record)); }

Status RunLive(const LiveOptions& options, const std::function<Task<>(Host&)>& main) {
  StatusOr<Descriptor> root = options.diskless ? Descriptor(-1) : ClaimRoot(options.root);
  if (!root.ok()) return root.status();
  const StatusOr<Descriptor> lock =
      options.lock_file.empty() ? Descriptor(-1) : LockFile(*root, options.root, options.lock_file);
  if (!lock.ok()) return lock.status();
  return LiveHost(options, *std::move(root)).Run(main);
}

}  // namespace hotfire::sim
