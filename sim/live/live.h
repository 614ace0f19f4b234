// Runs node code on the operating system: real time, TCP sockets and files. Probes and fault points
// do nothing here.
//
//   const Status ended = RunLive({.name = "server", .root = "data"}, Serve);
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "hotfire/sim/runtime/address.h"
#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::sim {

// Writes the record as one line on standard error.
void LogToStandardError(const LogRecord& record);

struct LiveOptions {
  std::string name = "live";
  // The folder that is the host's disk, made if need be. No path leaves it, even by a symbolic
  // link, and one host at a time may use it.
  std::string root;
  // For a host with no root, whose disk calls all fail.
  bool diskless = false;
  // A file to make in the root and hold a record lock on, for programs that exclude each other so.
  std::string lock_file;
  // What Network::ip() answers, and the one address that listeners take unless told otherwise.
  uint32_t ip = kLoopback;
  bool listen_on_all_addresses = false;
  // How long the main task may take to return after SIGINT or SIGTERM.
  Duration stop_grace = std::chrono::seconds(30);
  // How long a closed stream waits for a peer that takes none of what is left to send.
  Duration linger = std::chrono::seconds(30);
  LogSink log = LogToStandardError;  // May be null.
};

// Runs `main` on this thread until it has returned and its closed streams have sent their bytes.
// SIGINT and SIGTERM set Host::stopping(). Another after half a second, or the end of the grace,
// destroys the tasks where they stand and yields kAborted. Any other failure is about `root`, and
// `main` did not run. Throws an exception that a task left uncaught.
Status RunLive(const LiveOptions& options, const std::function<Task<>(Host&)>& main);

}  // namespace hotfire::sim
