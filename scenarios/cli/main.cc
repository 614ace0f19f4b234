#include <cstdio>
#include <exception>

#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"

int main(int argc, char** argv) {
  using hotfire::cli::Complain;
  using hotfire::cli::ExitStatus;
  ExitStatus status = ExitStatus::kUnfinished;
  try {
    status = hotfire::cli::Dispatch(argc, argv);
  } catch (const std::exception& exception) {
    Complain(exception.what());
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    Complain("cannot write to standard output");
    status = ExitStatus::kUnfinished;
  }
  return static_cast<int>(status);
}
