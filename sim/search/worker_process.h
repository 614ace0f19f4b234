// A worker as its parent sees it: a process that yields results, and may crash, hang or swell.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/sim/runtime/status.h"
#include "hotfire/sim/search/result_stream.h"
#include "hotfire/sim/search/watchdog.h"
#include "hotfire/sim/search/worker.h"

namespace hotfire::sim::internal {

class WorkerProcess {
 public:
  static StatusOr<std::unique_ptr<WorkerProcess>> Start(const Job& job, Slot& slot);

  WorkerProcess(pid_t pid, int pipe, const Slot& slot, const Job& job);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();  // Kills it.

  // The results since the last call, with that of the seed that it died or was ended in. Does not
  // wait.
  StatusOr<std::vector<SeedResult>> Collect();

  bool ended() const { return ended_; }
  // What it had taken by the last call of Collect, in bytes.
  uint64_t memory() const { return memory_; }
  int pipe() const { return pipe_; }
  // Whether it writes so much that it could soon fill its pipe.
  bool talkative() const { return talkative_; }

 private:
  // False once the other end is closed.
  bool Read(std::vector<SeedResult>& results);
  void Watch();
  void Kill();
  void Reap(int flags);
  SeedResult LastResult() const;

  // Why we killed it.
  struct Offence {
    uint64_t run;
    Ending ending;
    std::string how;
  };

  pid_t pid_;
  int pipe_;
  const Slot& slot_;
  Watchdog watchdog_;
  uint64_t usable_memory_;
  uint64_t inherited_memory_;  // It shares these pages with its parent.
  uint64_t memory_ = 0;
  ResultReader reader_;
  bool talkative_ = true;
  bool ended_ = false;
  std::optional<int> wait_status_;  // A program that ignores SIGCHLD never learns it.
  std::optional<uint64_t> last_seed_;
  std::optional<Offence> offence_;
};

}  // namespace hotfire::sim::internal
