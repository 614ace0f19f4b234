// The seam's network on TCP sockets.
#pragma once

#include "hotfire/sim/live/event_loop.h"
#include "hotfire/sim/live/live.h"
#include "hotfire/sim/runtime/network.h"
#include "hotfire/sim/runtime/task_group.h"

namespace hotfire::sim {

class LiveNetwork final : public Network {
 public:
  LiveNetwork(Host& host, EventLoop& loop, const LiveOptions& options)
      : host_(host), loop_(loop), options_(options), lingering_(host) {}

  uint32_t ip() const override { return options_.ip; }
  StatusOr<std::unique_ptr<Listener>> Listen(uint16_t port) override;
  Task<StatusOr<std::unique_ptr<Stream>>> Connect(Address to, Duration timeout) override;

  // Waits until each closed stream has sent what was left, or has given up.
  Signal::Waiter Drain() { return lingering_.Join(); }

 private:
  friend class LiveListener;
  friend class LiveStream;

  Host& host_;
  EventLoop& loop_;
  const LiveOptions& options_;
  size_t buffered_ = 0;  // Bytes, over all streams.
  TaskGroup lingering_;
};

}  // namespace hotfire::sim
