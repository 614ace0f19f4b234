// One simulated machine and the one process on it. A kill destroys the process's tasks where they
// stand. A restart calls its main function afresh, which knows only what the disk holds.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/signal.h"
#include "hotfire/sim/runtime/task_group.h"
#include "hotfire/sim/world/network_card.h"
#include "hotfire/sim/world/scheduler.h"
#include "hotfire/sim/world/virtual_clock.h"
#include "hotfire/sim/world/virtual_disk.h"

namespace hotfire::sim {

class World;

// The process ends when this task returns. The node keeps the function, so its captures are safe.
using Main = std::function<Task<>(Host&)>;

class Node final : private Host, public Pooled {
 public:
  Node(World& world, uint32_t id, std::string name, Main main);
  ~Node() override;

  uint32_t id() const { return lane_.node; }
  std::string_view name() const override { return name_; }
  uint32_t ip() const { return kSubnet + id(); }
  Address address(uint16_t port) const { return {ip(), port}; }
  Host& host() { return *this; }
  VirtualDisk& disk() override { return disk_; }
  VirtualClock& clock() { return clock_; }

  bool running() const { return !process_.empty(); }
  bool paused() const { return lane_.paused; }
  bool powered() const { return powered_; }

  // Each of these does nothing where it makes no sense, such as a start while running. A process
  // cannot kill itself: it returns from its main task, or is struck at a fault point.

  // Powers the node on and starts its process. One that is stopping starts again once it has.
  void Start();
  // Sets Host::stopping(), and kills the process if it outlasts the world's `stop_grace`.
  void Stop();
  // Peers see a reset. The page cache survives.
  void Kill();
  // Peers hear nothing. Returns what the disk lost.
  std::vector<DiskDamage> PowerLoss();
  // A power loss after which the disk is empty.
  std::vector<DiskDamage> WipeDisk();
  // No task runs, while connections stay open and clocks go on.
  void Pause();
  void Resume();

  // Calls `action` when this node reaches the fault point for the nth time from now, counting
  // from 1. The task there is suspended, and nothing else happens in between.
  void When(std::string_view fault_point, uint64_t nth, std::function<void()> action);

 private:
  friend class NetworkCard;
  friend class Pipe;
  friend class VirtualNetwork;
  friend class VirtualStream;
  friend class World;

  static constexpr uint32_t kSubnet = 0x0a000000;

  // Why the process's tasks are being destroyed, which decides what their peers see.
  enum class Ending : uint8_t { kNone, kKill, kPowerLoss };

  struct Trigger {
    uint64_t site_hash;
    uint64_t remaining;
    std::function<void()> action;
  };

  Network& network() override { return card_; }
  Random& random() override { return random_; }
  Event& stopping() override { return stopping_; }
  Instant Now() override { return clock_.Now(); }
  WallTime WallClock() override { return clock_.ReadWall(); }
  void Wake(Wakeup& wakeup, Duration after) override;
  void Fail(std::exception_ptr exception) override;
  void ReachProbe(const Site& site) override;
  std::optional<Duration> ReachFaultPoint(const Site& site) override;
  bool logging() const override;
  void WriteLog(std::string_view event, std::vector<LogField> fields) override;

  Task<> RunProcess();
  void End(Ending ending);
  void PowerOff();
  void KillLaggard();
  void Announce(std::string_view change);

  Scheduler& scheduler_;
  Lane lane_;
  Random random_;
  Ending ending_ = Ending::kNone;
  bool powered_ = true;
  bool restart_wanted_ = false;
  VirtualClock clock_;  // Most events touch nothing after this.
  World& world_;
  std::string name_;
  Main main_;
  uint64_t starts_ = 0;
  Random delay_random_;
  std::vector<Trigger> triggers_;
  NetworkCard card_;
  VirtualDisk disk_;
  Event stopping_;
  Wakeup grace_;
  TaskGroup process_;
};

}  // namespace hotfire::sim
