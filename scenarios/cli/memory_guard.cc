#include "hotfire/scenarios/cli/memory_guard.h"

#include <fmt/core.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <string>
#include <tuple>

#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/sim/search/memory.h"

namespace hotfire::cli {

void GuardMemory() {
  static const uint64_t most = sim::UsableMemory() / 4 * 3;
  static const std::string last_words =
      fmt::format("hotfire: out of memory: it took over {}, three quarters of what is usable\n",
                  sim::InMebibytes(most));
  std::signal(SIGVTALRM, [](int) {
    const int error = errno;
    if (sim::MemoryOf(getpid()) > most) {
      std::ignore = write(STDERR_FILENO, last_words.data(), last_words.size());
      _exit(static_cast<int>(ExitStatus::kUnfinished));
    }
    errno = error;
  });
  // It counts CPU time, so an idle server stays asleep. No child inherits it.
  constexpr timeval kPeriod{.tv_sec = 0, .tv_usec = 10'000};
  const itimerval timer{kPeriod, kPeriod};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace hotfire::cli
