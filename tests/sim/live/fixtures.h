// What tests of the live host set up around it.
#pragma once

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "hotfire/sim/live/folder.h"
#include "hotfire/sim/runtime/address.h"
#include "hotfire/sim/runtime/assert.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::sim {

// ASSERT_* cannot leave a coroutine, but an exception can.
template <typename T>
T Must(StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

inline void Must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

inline absl::StatusCode CodeOf(const Status& status) { return status.code(); }

template <typename T>
absl::StatusCode CodeOf(const StatusOr<T>& result) {
  return result.status().code();
}

class TemporaryFolder {
 public:
  TemporaryFolder() { HOTFIRE_ASSERT(::mkdtemp(path_.data()) != nullptr); }
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_ = ::testing::TempDir() + "hotfire-XXXXXX";
};

// A plain socket that holds a loopback port of its own. It refuses connections until it listens.
class RawSocket {
 public:
  RawSocket() {
    socklen_t size = sizeof name_;
    HOTFIRE_ASSERT(::bind(get(), name(), size) == 0 && ::getsockname(get(), name(), &size) == 0);
  }

  int get() const { return socket_.get(); }
  Address address() const { return {kLoopback, ntohs(name_.sin_port)}; }

  // With a backlog of none, Linux takes this one connection and then ignores all others.
  void FallSilent(const RawSocket& filler) {
    HOTFIRE_ASSERT(::listen(get(), 0) == 0 && ::connect(filler.get(), name(), sizeof name_) == 0);
  }

 private:
  sockaddr* name() { return reinterpret_cast<sockaddr*>(&name_); }

  Descriptor socket_{::socket(AF_INET, SOCK_STREAM, 0)};
  sockaddr_in name_{.sin_family = AF_INET, .sin_addr = {htonl(kLoopback)}};
};

}  // namespace hotfire::sim
