#include "hotfire/sim/search/worker.h"

#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "hotfire/sim/search/memory.h"
#include "hotfire/sim/search/repeat.h"
#include "hotfire/sim/search/result_stream.h"

namespace hotfire::sim::internal {
namespace {

// Bounds the results that wait in memory behind one slow seed.
constexpr uint64_t kMostSeedsAhead = 1 << 15;

void Detach(pid_t parent, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  // These reach a whole process group. They are for the parent to act on, and no seed's failure.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_IGN);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(pipe, STDOUT_FILENO);
  dup2(pipe, STDERR_FILENO);
}

// What one seed frees the next will need, and each page that went back would fault in again.
void KeepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

// The free lists keep the peak of each size of block, so rare large seeds add up over a long sweep.
class KeptMemory {
 public:
  explicit KeptMemory(const Job& job)
      : most_(MemoryOf(getpid()) + std::min<uint64_t>(job.memory / 4 / job.workers, 512 << 20)) {}

  bool IsTooMuchAfter(const SeedResult& result) {
    // A look would cost the shortest runs a good part of their time.
    unwatched_ += result.cpu;
    if (unwatched_ < std::chrono::milliseconds(10)) return false;
    unwatched_ = {};
    return MemoryOf(getpid()) > most_;
  }

 private:
  uint64_t most_;
  Duration unwatched_{};
};

std::optional<uint64_t> TakeIndex(const Job& job) {
  Board& board = job.board;
  for (uint64_t index = board.next; job.IsOpen(index); index = board.next) {
    if (index >= board.delivered + kMostSeedsAhead) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } else if (board.next.compare_exchange_weak(index, index + 1)) {
      return index;
    }
  }
  return std::nullopt;
}

SeedResult RunIndex(const Job& job, Slot& slot, uint64_t index) {
  const uint64_t seed = job.SeedAt(index);
  slot.seed = seed;
  const auto run = [&](TraceSink trace) {
    ++slot.runs;
    slot.activity =
        slot.activity == Activity::kBetweenSeeds ? Activity::kRunning : Activity::kRepeating;
    return RunSeed(job.program, seed, {.trace = std::move(trace), .heartbeat = &slot.heartbeat});
  };
  return IsRepeated(job.options, seed) ? RunAndRepeat(run) : run(nullptr);
}

void WriteAll(int pipe, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(pipe, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) _exit(1);
    if (written > 0) bytes.remove_prefix(written);
  }
}

}  // namespace

void BecomeWorker(const Job& job, Slot& slot, pid_t parent, int pipe) noexcept {
  Detach(parent, pipe);
  KeepFreedMemory();
  KeptMemory kept(job);
  while (const std::optional<uint64_t> index = TakeIndex(job)) {
    const SeedResult result = RunIndex(job, slot, *index);
    // Every earlier seed has been taken, and no later one is wanted.
    if (!result.passed() && job.options.stop_after_failures == 1) job.board.closed = true;
    std::fflush(stdout);
    WriteAll(pipe, EncodeResult(result));
    slot.activity = Activity::kBetweenSeeds;
    // An exception may have left the program's state in any shape, so a fresh worker goes on.
    if (!result.returned()) break;
    if (kept.IsTooMuchAfter(result)) break;
  }
  slot.activity = Activity::kRetired;
  _exit(0);  // The exit handlers and static objects are the parent's.
}

}  // namespace hotfire::sim::internal
