// The applications on the client nodes. They use the client as any program would, and tell the
// recorder what they see.
#pragma once

#include "hotfire/broker/client/client.h"
#include "hotfire/scenarios/cluster/recorder.h"

namespace hotfire::scenarios {

// The servers have booted by then. Messages that were due earlier go out at once.
inline constexpr Duration kFirstSend = std::chrono::milliseconds(100);

// What the applications of a run share. It must outlive the world.
struct Workloads {
  Workloads(const Plan& run, Recorder& run_recorder);

  // Once the faults have healed. Probes go on until each is acknowledged, or `probing` is cleared.
  void ExpectProbes();

  const Plan& plan;
  Recorder& recorder;
  std::string letters;  // Each body is a stretch of these.
  bool probing = true;
  size_t busy = 0;        // Applications that are at work on a message.
  uint64_t calls = 0;     // Of a listener, that have ended.
  uint64_t progress = 0;  // Those that bring the end nearer.
};

// One member of a producer or consumer group, in one life of its process.
class Application {
 public:
  virtual ~Application() = default;

  // After the client's Start, and until it is cancelled.
  virtual sim::Task<> Run() = 0;
  // After Run is cancelled, and before the client's Stop.
  virtual sim::Task<> Stop() = 0;

 protected:
  // Counts as work in progress for as long as it lives.
  class Busy {
   public:
    explicit Busy(Workloads& workloads) : count_(++workloads.busy) {}
    Busy(const Busy&) = delete;
    Busy& operator=(const Busy&) = delete;
    ~Busy() { --count_; }

   private:
    size_t& count_;
  };
};

std::unique_ptr<Application> MakeProducer(Workloads& workloads, broker::Client& client, NodeId node,
                                          Resident resident);
std::unique_ptr<Application> MakeConsumer(Workloads& workloads, broker::Client& client, NodeId node,
                                          Resident resident);

std::vector<sim::Address> NameserversOf(const Plan& plan);

// Runs the node's applications on one client, until its host is stopping.
sim::Task<> RunClientNode(sim::Host& host, Workloads& workloads, NodeId node);

}  // namespace hotfire::scenarios
