#include "hotfire/scenarios/cli/serve_command.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "hotfire/scenarios/cli/console.h"

namespace hotfire::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kGrace = 2s;

bool IsInForeground() {
  const int terminal = ::open("/dev/tty", O_RDONLY | O_CLOEXEC);
  if (terminal < 0) return false;
  const bool foreground = ::tcgetpgrp(terminal) == ::getpgrp();
  ::close(terminal);
  return foreground;
}

// This process has one thread, so the child may do more than exec.
[[noreturn]] void Become(std::vector<std::string>& words, const Command::Variables& variables,
                         pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  for (const auto& [name, value] : variables) ::setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> argv(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) argv[index] = words[index].data();
  ::execvp(argv[0], argv.data());
  const int error = errno;
  Complain(fmt::format("cannot run {}: {}", words[0], std::strerror(error)));
  ::_exit(error == ENOENT ? 127 : 126);
}

// If this process is killed, the system kills its child but not the child's own. So another child
// waits for that, in a process group of its own, and then kills `group`.
pid_t PostWarden(pid_t group) {
  const pid_t parent = ::getpid();
  const pid_t warden = ::fork();
  if (warden != 0) return warden;
  ::setpgid(0, 0);
  ::closefrom(0);
  sigset_t all;
  ::sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, nullptr);
  ::prctl(PR_SET_PDEATHSIG, SIGHUP);
  while (::getppid() == parent) ::sigwaitinfo(&all, nullptr);
  ::killpg(group, SIGKILL);
  ::_exit(0);
}

}  // namespace

Command::Command(std::vector<std::string> words, const Variables& variables, std::FILE* output)
    : shares_terminal_(IsInForeground()) {
  // What it leaves behind becomes our child, so that we can tell when that has ended.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t parent = ::getpid();
  pid_ = ::fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot run the command");
  // On both sides, since either may come first.
  if (!shares_terminal_) ::setpgid(pid_, 0);
  if (pid_ == 0) {
    ::dup2(::fileno(output), STDOUT_FILENO);
    Become(words, variables, parent);
  }
  if (!shares_terminal_) warden_ = PostWarden(pid_);
}

Command::~Command() {
  const auto deadline = std::chrono::steady_clock::now() + kGrace;
  Signal(SIGTERM);
  for (Poll(); Signal(0) && std::chrono::steady_clock::now() < deadline; Poll()) {
    std::this_thread::sleep_for(5ms);
  }
  Signal(SIGKILL);
  if (warden_ > 0 && ::kill(warden_, SIGKILL) == 0) ::waitpid(warden_, nullptr, 0);
}

bool Command::Signal(int signal) const {
  if (shares_terminal_) return !status_ && ::kill(pid_, signal) == 0;
  return ::killpg(pid_, signal) == 0;
}

void Command::Forward(int signal) const {
  const bool has_it = shares_terminal_ && (signal == SIGINT || signal == SIGQUIT);
  if (!has_it) Signal(signal);
}

std::optional<int> Command::Poll() {
  int status = 0;
  for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended == warden_) warden_ = 0;
    if (ended == pid_) status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_;
}

}  // namespace hotfire::cli
