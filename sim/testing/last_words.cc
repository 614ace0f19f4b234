#include "hotfire/sim/testing/last_words.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <tuple>

#include "hotfire/sim/runtime/assert.h"

// A sanitizer ends the program without a signal. This is null in a program that has none.
extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());

namespace hotfire::sim {
namespace {

constexpr std::array kSignals = {SIGABRT, SIGBUS,  SIGFPE,  SIGILL,
                                 SIGINT,  SIGSEGV, SIGTERM, SIGTRAP};
constexpr size_t kStackSize = 256 << 10;

std::atomic<const char*> unsaid = nullptr;
std::array<struct sigaction, NSIG> actions_before;

void Say() {
  if (const char* text = unsaid.exchange(nullptr)) {
    std::ignore = ::write(STDERR_FILENO, text, std::strlen(text));
  }
}

void OnSignal(int signal, siginfo_t* info, void* /*context*/) {
  Say();
  ::sigaction(signal, &actions_before[signal], nullptr);
  // A bad access recurs on return, and so reaches the earlier handler with its address.
  const bool recurs = (signal == SIGSEGV || signal == SIGBUS) && info->si_code > 0;
  if (!recurs) std::raise(signal);
}

}  // namespace

LastWords::LastWords() : stack_(kStackSize) {
  HOTFIRE_ASSERT(unsaid == nullptr);
  const stack_t stack{.ss_sp = stack_.data(), .ss_size = stack_.size()};
  HOTFIRE_ASSERT(::sigaltstack(&stack, &stack_before_) == 0);
  struct sigaction action = {};
  action.sa_sigaction = OnSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : kSignals) {
    HOTFIRE_ASSERT(::sigaction(signal, &action, &actions_before[signal]) == 0);
  }
  if (__sanitizer_set_death_callback != nullptr) __sanitizer_set_death_callback(Say);
}

LastWords::~LastWords() {
  unsaid = nullptr;
  for (const int signal : kSignals) ::sigaction(signal, &actions_before[signal], nullptr);
  ::sigaltstack(&stack_before_, nullptr);
}

void LastWords::Set(std::string text) {
  unsaid = nullptr;
  text_ = std::move(text);
  unsaid = text_.c_str();
}

}  // namespace hotfire::sim
