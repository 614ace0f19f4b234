// Ctrl-C and its like, for commands that have something to save before they end.
#pragma once

#include <csignal>
#include <initializer_list>

namespace hotfire::cli {

// Set once a signal has come, if they are caught.
inline volatile std::sig_atomic_t interrupted = 0;

inline void CatchSignals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup leaves SIGHUP ignored on purpose.
    const auto before = std::signal(signal, [](int) { interrupted = 1; });
    if (signal == SIGHUP && before == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_IGN);  // The files are written even if no one reads the text.
}

}  // namespace hotfire::cli
