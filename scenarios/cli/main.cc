#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/memory_guard.h"

int main(int argc, char** argv) {
  using hotfire::cli::Complain;
  using hotfire::cli::ExitStatus;
  hotfire::cli::GuardMemory();
  // A write past `ulimit -f` then fails as on a full disk. Unlike SIG_IGN, no command inherits
  // this.
  std::signal(SIGXFSZ, [](int) {});
  ExitStatus status = ExitStatus::kUnfinished;
  try {
    status = hotfire::cli::Dispatch(argc, argv);
  } catch (const std::bad_alloc&) {
    Complain("out of memory");
  } catch (const std::exception& exception) {
    Complain(exception.what());
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    Complain("cannot write to standard output");
    status = ExitStatus::kUnfinished;
  }
  return static_cast<int>(status);
}
