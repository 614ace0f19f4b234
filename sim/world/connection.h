// One simulated TCP connection: two pipes, and a stream at each end. Bytes are copied once, into
// the pipe, and become visible to the reader as their segments arrive.
#pragma once

#include <absl/container/inlined_vector.h>

#include <array>
#include <memory>

#include "hotfire/sim/runtime/buffer.h"
#include "hotfire/sim/runtime/network.h"
#include "hotfire/sim/world/options.h"
#include "hotfire/sim/world/scheduler.h"
#include "hotfire/sim/world/stream_tap.h"

namespace hotfire::sim {

class Connection;
class VirtualNetwork;
class VirtualStream;

// The way from one node to another as it is now. Each pipe keeps a copy, which faults refresh.
struct Link {
  Node* from;
  Node* to;
  bool open = true;  // Whether a packet that is sent now gets there.
  Chance loss;
  Duration extra_latency{0};
  uint64_t bytes_per_second = 0;

  Duration DrawLatency(const NetworkOptions& options, Random& random) const {
    const Duration latency = random.Between(options.latency_min, options.latency_max);
    return latency + extra_latency + (loss == Chance{} ? Duration(0) : DrawStall(random));
  }
  // The time that a packet spends in being lost and sent again.
  Duration DrawStall(Random& random) const;
};

// What connections need of the network that owns them.
struct Wires {
  Scheduler& scheduler;
  NetworkOptions options;
  Lane packets;  // No pause holds them up.
  List<Connection> connections;
};

// One direction of a connection.
class Pipe {
 public:
  enum class Ending : uint8_t { kNone, kClose, kReset };

  Pipe(Connection& connection, const Link& link, Direction direction, Random random);

  void Send(std::string_view bytes);
  void End(Ending ending);
  void Consume(size_t count);
  // Tries again to deliver what a cut link or a dark node held up.
  void Retransmit();
  // Forgets what has not arrived.
  void DropInFlight();
  void WakeWriterIfClear();

  // A waiting reader has in effect taken what it asked for, so a message may exceed the window.
  bool congested() const;

  // For the lane of packets, whose targets are all pipes.
  static void PrefetchArrival(const void* target);

 private:
  friend class Connection;
  friend class VirtualStream;

  struct Segment {
    Duration arrival;
    uint32_t size;
    Ending ending;
  };

  void Transmit(size_t size, Ending ending);
  void ArriveIn(Duration delay);
  void Arrive();
  void ShowReceived();
  Pipe& reverse() const;

  Wakeup arrival_;
  Wires& wires_;
  StreamTap* tap_;
  Connection& connection_;
  Link link_;
  VirtualStream* writer_ = nullptr;  // Each is null once closed.
  VirtualStream* reader_ = nullptr;
  const void* reading_task_ = nullptr;  // The last to wait. Only for prefetching.
  Random random_;
  Buffer bytes_;  // Consumed, then arrived, then in flight.
  size_t consumed_ = 0;
  size_t arrived_ = 0;
  absl::InlinedVector<Segment, 2, PoolAllocator<Segment>> segments_;
  size_t next_segment_ = 0;
  Duration held_since_{-1};
  Direction direction_;
  bool writer_died_ = false;  // Nobody is left to retransmit.
  bool was_reset_ = false;
};

// Deletes itself when both of its streams have closed.
class Connection : public ListNode, public Pooled {
 public:
  struct Ends {
    std::unique_ptr<VirtualStream> client;
    std::unique_ptr<VirtualStream> server;
  };

  static Ends Open(Wires& wires, const Link& out, const Link& back, Address client, Address server,
                   Random random, std::unique_ptr<StreamTap> tap);

  bool Involves(const Node& node) const;
  // Catches up with a change to the network's faults or to a node's power.
  void Refresh(const VirtualNetwork& network);
  // Fails both ends at once, as a middlebox that forgets the connection does.
  void Sever();

 private:
  friend class Pipe;
  friend class VirtualStream;

  Connection(Wires& wires, const Link& out, const Link& back, Random random,
             std::unique_ptr<StreamTap> tap);

  Wires& wires_;
  std::unique_ptr<StreamTap> tap_;
  std::array<Pipe, 2> pipes_;  // By Direction.
};

}  // namespace hotfire::sim
