#include "hotfire/sim/search/worker_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <string_view>
#include <utility>

#include "hotfire/sim/search/memory.h"

namespace hotfire::sim::internal {
namespace {

constexpr size_t kPipeSize = 64 << 10;

std::optional<Duration> CpuTimeOf(pid_t pid) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0) return {};
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec / 1000);
}

std::string_view LastLine(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

std::string DescribeDeath(std::optional<int> status, std::string_view output) {
  if (!status) return "died";
  if (WIFEXITED(*status)) return fmt::format("exited with status {}", WEXITSTATUS(*status));
  const int signal = WTERMSIG(*status);
  // A failed assertion prints its message and then aborts.
  if (signal == SIGABRT && !LastLine(output).empty()) {
    return fmt::format("aborted: {}", LastLine(output));
  }
  return fmt::format("died of signal {} ({}){}", signal, strsignal(signal),
                     signal == SIGKILL ? ", perhaps for want of memory" : "");
}

}  // namespace

StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Start(const Job& job, Slot& slot) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
  const auto [from_worker, to_parent] = ends;
  slot.activity = Activity::kBetweenSeeds;
  std::fflush(nullptr);  // Or the worker would write what is buffered a second time.
  const pid_t parent = getpid();
  const pid_t pid = fork();
  const int error = errno;
  if (pid <= 0) close(from_worker);
  if (pid == 0) BecomeWorker(job, slot, parent, to_parent);
  close(to_parent);
  if (pid < 0) return absl::ErrnoToStatus(error, "cannot start a worker");
  fcntl(from_worker, F_SETFL, O_NONBLOCK);
  return std::make_unique<WorkerProcess>(pid, from_worker, slot, job);
}

WorkerProcess::WorkerProcess(pid_t pid, int pipe, const Slot& slot, const Job& job)
    : pid_(pid),
      pipe_(pipe),
      slot_(slot),
      watchdog_(job.options.hang),
      usable_memory_(job.memory),
      inherited_memory_(MemoryOf(getpid())) {}

WorkerProcess::~WorkerProcess() {
  Kill();
  close(pipe_);
}

StatusOr<std::vector<SeedResult>> WorkerProcess::Collect() {
  std::vector<SeedResult> results;
  Reap(WNOHANG);
  if (!ended_) Watch();
  if (!Read(results)) Kill();
  if (!ended_) return results;

  while (talkative_) Read(results);
  const Activity activity = slot_.activity;
  if (activity == Activity::kRetired) return results;
  const bool in_seed = activity != Activity::kBetweenSeeds && last_seed_ != slot_.seed.load();
  // Had the run ended just as it was condemned, the kill would have struck an innocent seed.
  if (!in_seed || (offence_ && offence_->run != slot_.runs)) {
    return absl::AbortedError(offence_
                                  ? "a run ended just as it was stopped: " + offence_->how
                                  : "between seeds, a worker " + DescribeDeath(wait_status_, ""));
  }
  results.push_back(LastResult());
  return results;
}

bool WorkerProcess::Read(std::vector<SeedResult>& results) {
  std::array<char, kPipeSize> buffer;
  const ssize_t size = read(pipe_, buffer.data(), buffer.size());
  talkative_ = std::cmp_greater(size, kPipeSize / 32);
  if (size <= 0) return size < 0;
  reader_.Append({buffer.data(), static_cast<size_t>(size)});
  while (std::optional<SeedResult> result = reader_.Next()) {
    last_seed_ = result->seed;
    results.push_back(*std::move(result));
  }
  return true;
}

void WorkerProcess::Watch() {
  const std::optional<Duration> cpu = CpuTimeOf(pid_);
  const Activity activity = slot_.activity;
  if (!cpu || (activity != Activity::kRunning && activity != Activity::kRepeating)) return;
  const Vitals vitals{slot_.runs, slot_.heartbeat, *cpu,
                      std::chrono::time_point_cast<Duration>(std::chrono::steady_clock::now())};
  memory_ = std::max(MemoryOf(pid_), inherited_memory_) - inherited_memory_;
  if (std::optional<std::string> how = watchdog_.Check(vitals)) {
    offence_ = {vitals.run, Ending::kHung, *std::move(how)};
  } else if (memory_ > usable_memory_ / 2) {
    offence_ = {
        vitals.run, Ending::kOutOfMemory,
        fmt::format("it took over {}, half of the usable memory", InMebibytes(usable_memory_ / 2))};
  }
  if (offence_) Kill();
}

void WorkerProcess::Kill() {
  if (!ended_) kill(pid_, SIGKILL);
  while (!ended_) Reap(0);
}

void WorkerProcess::Reap(int flags) {
  int status = 0;
  const pid_t reaped = waitpid(pid_, &status, flags);
  if (reaped == pid_) wait_status_ = status;
  ended_ = reaped == pid_ || (reaped < 0 && errno == ECHILD);
}

SeedResult WorkerProcess::LastResult() const {
  SeedResult result{.seed = slot_.seed,
                    .ending = offence_ ? offence_->ending : Ending::kCrashed,
                    .cpu = offence_ ? watchdog_.used() : Duration(0),
                    .output = reader_.Unclaimed()};
  result.message = offence_ ? offence_->how : DescribeDeath(wait_status_, result.output);
  if (slot_.activity == Activity::kRepeating) result.message += " (only when the seed ran again)";
  return result;
}

}  // namespace hotfire::sim::internal
