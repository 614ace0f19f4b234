// The command that `hotfire serve` runs. It shares the standard streams, and does not outlive it.
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hotfire::cli {

class Command {
 public:
  using Variables = std::vector<std::pair<std::string, std::string>>;

  // One that cannot be run says why and ends, as in a shell, with 127 if it is missing or else 126.
  Command(std::vector<std::string> words, const Variables& variables, std::FILE* output);
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  // Ends it, and whatever it has left running in its process group.
  ~Command();

  // Passes on a signal that this process has had.
  void Forward(int signal) const;
  // Its exit status once it has ended, and 128 + n if signal n ended it.
  std::optional<int> Poll();

 private:
  bool Signal(int signal) const;

  // It then stays in our process group, so that it may read the terminal and Ctrl-Z stops both.
  bool shares_terminal_;
  pid_t pid_;
  pid_t warden_ = 0;
  std::optional<int> status_;
};

}  // namespace hotfire::cli
