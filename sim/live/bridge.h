// Paces a simulated world to the wall clock, and lets its tasks wait for real sockets and signals.
// Between events it sleeps in the operating system. bridge_crossing.h carries real connections in.
//
//   Bridge bridge;
//   auto port = bridge.Listen({kLoopback, 0});
//   world.AddNode("edge", ...);  // Awaits port->Accept(host).
//   bridge.Run(world);
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "hotfire/sim/runtime/address.h"
#include "hotfire/sim/runtime/buffer.h"
#include "hotfire/sim/runtime/signal.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::sim {

class World;

// It must outlive its ports and sockets, and so the world whose tasks hold them.
class Bridge {
 public:
  // A real connection. Destroying it resets it, unless it was closed.
  class Socket {
   public:
    virtual ~Socket() = default;

    // Whether both of its ends have a loopback address.
    virtual bool is_local() const = 0;

    // What has arrived, unconsumed. Valid until the next call of ReceiveMore.
    virtual std::string_view received() const = 0;
    virtual void Consume(size_t count) = 0;
    // False if the connection ends first, or the real time `deadline` comes.
    virtual Task<bool> ReceiveMore(Host& host, Instant deadline) = 0;
    // Waits until the system has taken all of `bytes`. False if the connection fails.
    virtual Task<bool> Write(Host& host, std::string_view bytes) = 0;
    virtual void Close() = 0;
  };

  class Port {
   public:
    virtual ~Port() = default;

    virtual uint16_t number() const = 0;
    virtual Task<std::unique_ptr<Socket>> Accept(Host& host) = 0;
  };

  Bridge();
  ~Bridge();

  // Real time, which no skip moves.
  static Instant Now() { return std::chrono::floor<Duration>(std::chrono::steady_clock::now()); }

  // Port 0 picks a free one. Fails with kAlreadyExists if the port is taken.
  StatusOr<std::unique_ptr<Port>> Listen(Address address);
  // Run calls `handler` for each of these signals that arrives from now on.
  void OnSignals(std::span<const int> signals, std::function<void(int)> handler);

  // Until Quit. The world's present stands for the real time `since`.
  void Run(World& world, Instant since = Now());
  void Quit() { quit_ = true; }

  // Has the world run as fast as it can, for `span` or until `interrupt` is notified, and yields
  // the time that it gained. No socket is served meanwhile. One task at a time, which nothing may
  // cancel.
  Task<Duration> Skip(Host& host, Duration span, Signal& interrupt);
  // What all skips have gained.
  Duration ahead() const;

  // Yields true if notified, false at the real time `deadline`.
  static Task<bool> Wait(Host& host, Signal& signal, Instant deadline);
  // For this much real time.
  static Task<> Sleep(Host& host, Duration span);

 private:
  struct Asio;
  class RealSocket;
  class RealPort;

  template <typename Waitable>
  Task<bool> Ready(Host& host, Waitable& waitable, bool to_write, Instant deadline);
  void WatchSignals();
  void CatchUp();

  std::unique_ptr<Asio> asio_;
  std::function<void(int)> on_signal_;
  World* world_ = nullptr;
  Instant origin_;  // The real time of the world's zero, had nothing been skipped.
  Duration ahead_{0};
  std::optional<Duration> skipping_since_;
  bool quit_ = false;
};

}  // namespace hotfire::sim
