// One simulated TCP connection: two pipes, and a stream at each end. Bytes are copied once, into
// the pipe, and become visible to the reader as their segments arrive.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "hotfire/sim/runtime/buffer.h"
#include "hotfire/sim/runtime/network.h"
#include "hotfire/sim/world/options.h"
#include "hotfire/sim/world/scheduler.h"
#include "hotfire/sim/world/stream_tap.h"

namespace hotfire::sim {

class Connection;
class VirtualStream;

// The way from one node to another, which all their connections share.
struct Link : Pooled {
  Node* from;
  Node* to;
  bool cut = false;
  Chance loss;
  Duration extra_latency{0};
  uint64_t bytes_per_second = 0;
  uint64_t attempts = 0;  // To connect. Each draws from a stream of its own.

  Duration DrawLatency(const NetworkOptions& options, Random& random) const {
    const Duration latency = random.Between(options.latency_min, options.latency_max);
    return latency + extra_latency + (loss == Chance{} ? Duration(0) : DrawStall(random));
  }
  // The time that a packet spends in being lost and sent again.
  Duration DrawStall(Random& random) const;
  // Whether a packet that is sent now gets there.
  bool open() const;
};

// What connections need of the network that owns them.
struct Wires {
  Scheduler& scheduler;
  NetworkOptions options;
  List<Connection> connections;
};

// One direction of a connection.
class Pipe {
 public:
  enum class Ending : uint8_t { kNone, kClose, kReset };

  Pipe(Connection& connection, Link& link, Direction direction, Random random);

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

 private:
  friend class Connection;
  friend class VirtualStream;

  struct Segment {
    Duration arrival;
    uint32_t size;
    Ending ending;
  };

  void Transmit(size_t size, Ending ending);
  void Arrive();
  void ShowReceived();
  Pipe& reverse();

  Wakeup arrival_;
  Connection& connection_;
  Link& link_;
  VirtualStream* writer_ = nullptr;  // Each is null once closed.
  VirtualStream* reader_ = nullptr;
  Random random_;
  Buffer bytes_;  // Consumed, then arrived, then in flight.
  size_t consumed_ = 0;
  size_t arrived_ = 0;
  std::vector<Segment, PoolAllocator<Segment>> segments_;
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

  static Ends Open(Wires& wires, Link& out, Link& back, Address client, Address server,
                   Random random, std::unique_ptr<StreamTap> tap);

  bool Involves(const Node& node) const;
  void Retransmit();
  void Silence(const Node& node);
  // Fails both ends at once, as a middlebox that forgets the connection does.
  void Reset();

 private:
  friend class Pipe;
  friend class VirtualStream;

  Connection(Wires& wires, Link& out, Link& back, Random random, std::unique_ptr<StreamTap> tap);

  Wires& wires_;
  std::unique_ptr<StreamTap> tap_;
  std::array<Pipe, 2> pipes_;  // By Direction.
};

}  // namespace hotfire::sim
