// Carries one real connection on as a virtual one, so that the world's faults strike it. A side
// that does not read holds up the other, and a close or a reset passes through as what it is.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "hotfire/sim/live/bridge.h"
#include "hotfire/sim/runtime/network.h"

namespace hotfire::sim {

// It passes bytes on as they are. A subclass that knows the protocol can do otherwise.
class Crossing {
 public:
  // The server sees a connection from `host`.
  Crossing(Host& host, std::unique_ptr<Bridge::Socket> socket)
      : host_(host), socket_(std::move(socket)), ended_(host), queued_(host), room_(host) {}
  virtual ~Crossing() = default;

  // Until either connection ends. The real one is reset if the virtual one cannot be made.
  Task<> Run(Address server);

 protected:
  // Each is shown all that has come from its side and is unconsumed. It yields how many of those
  // bytes it has dealt with, or none to reset the connection.
  virtual std::optional<size_t> FromClient(std::string_view bytes);
  virtual std::optional<size_t> FromServer(std::string_view bytes);

  // At any time. Bytes for the server are dropped until the virtual connection is made.
  void ToServer(std::string_view bytes);
  void ToClient(std::string_view bytes);

 private:
  bool is_backed_up() const;

  Task<> ReadClient();
  Task<> ReadServer();
  Task<> WriteClient();

  Host& host_;
  std::unique_ptr<Bridge::Socket> socket_;
  std::unique_ptr<Stream> stream_;
  Buffer to_client_;
  bool server_closed_ = false;
  Event ended_;
  Signal queued_;  // When WriteClient has more to do.
  Signal room_;    // When it has taken what was queued.
};

}  // namespace hotfire::sim
