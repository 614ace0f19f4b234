// Text for standard error, should the program crash, abort or be interrupted.
#pragma once

#include <csignal>
#include <string>
#include <vector>

namespace hotfire::sim {

// One at a time. The program then ends as it would have: by the same signal or sanitizer report.
class LastWords {
 public:
  LastWords();
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords();

  void Set(std::string text);

 private:
  std::string text_;
  std::vector<char> stack_;  // For the handler, as the crash may be a stack overflow.
  stack_t stack_before_{};
};

}  // namespace hotfire::sim
