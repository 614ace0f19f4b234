#include "hotfire/sim/world/node.h"

#include <stdexcept>

#include "hotfire/sim/world/world.h"

namespace hotfire::sim {

Node::Node(World& world, uint32_t id, std::string name, Main main)
    : scheduler_(*world.scheduler_),
      lane_{id, world.Fork("schedule").Fork(name)},
      random_(0),
      clock_(scheduler_, id, world.options_.clock, world.Fork("clock").Fork(name)),
      world_(world),
      name_(std::move(name)),
      main_(std::move(main)),
      delay_random_(world.Fork("fault-points").Fork(name_)),
      card_(*this, world.network_),
      disk_(*this, scheduler_, clock_, id, world.options_.disk, world.Fork("disk").Fork(name_),
            world.shared_pages_),
      stopping_(*this),
      process_(*this) {
  grace_.Calls<&Node::KillLaggard>(*this);
}

Node::~Node() = default;

void Node::Announce(std::string_view change) {
  scheduler_.Record(id(), EventKind::kFault, HashName(change));
  Log(change);
}

void Node::Start() {
  if (running()) {
    restart_wanted_ = stopping_.is_set();
    return;
  }
  Announce("start");
  if (!std::exchange(powered_, true)) world_.network_.Refresh();
  random_ = world_.Fork("process").Fork(name_).Fork(++starts_);
  stopping_.Reset();
  process_.Spawn(RunProcess());
}

Task<> Node::RunProcess() {
  co_await main_(*this);
  Announce("exit");
  grace_.Cancel();
  if (std::exchange(restart_wanted_, false)) scheduler_.Interrupt([this] { Start(); });
}

void Node::Stop() {
  restart_wanted_ = false;
  if (!running() || stopping_.is_set()) return;
  Announce("stop");
  stopping_.Set();
  scheduler_.WakeWorldFirst(grace_, world_.options_.stop_grace);
}

void Node::KillLaggard() {
  const bool restart = restart_wanted_;
  Kill();
  if (restart) Start();
}

void Node::End(Ending ending) {
  HOTFIRE_ASSERT(!scheduler_.IsRunning(lane_));
  ending_ = ending;
  process_.Cancel();
  ending_ = Ending::kNone;
  restart_wanted_ = false;
  grace_.Cancel();
  scheduler_.Unpause(lane_);
}

void Node::Kill() {
  if (!running()) return;
  Announce("kill");
  End(Ending::kKill);
}

void Node::PowerOff() {
  End(Ending::kPowerLoss);
  powered_ = false;
  world_.network_.Refresh();
}

std::vector<DiskDamage> Node::PowerLoss() {
  if (!powered_) return {};
  Announce("power-loss");
  PowerOff();
  return disk_.LosePower();
}

std::vector<DiskDamage> Node::WipeDisk() {
  Announce("wipe-disk");
  PowerOff();
  return disk_.Wipe();
}

void Node::Pause() {
  if (!running() || paused()) return;
  Announce("pause");
  lane_.paused = true;
}

void Node::Resume() {
  if (!paused()) return;
  Announce("resume");
  scheduler_.Unpause(lane_);
}

void Node::When(std::string_view fault_point, uint64_t nth, std::function<void()> action) {
  HOTFIRE_ASSERT(nth >= 1);
  const Site* site = FindSite(fault_point, SiteKind::kFaultPoint);
  if (site == nullptr) {
    throw std::invalid_argument("this program has no fault point '" + std::string(fault_point) +
                                "'");
  }
  triggers_.push_back({site->hash, nth, std::move(action)});
}

void Node::Wake(Wakeup& wakeup, Duration after) {
  scheduler_.Wake(wakeup, lane_, clock_.ToWorld(after));
}

void Node::Fail(std::exception_ptr exception) {
  scheduler_.Interrupt([exception = std::move(exception)] { std::rethrow_exception(exception); });
}

void Node::ReachProbe(const Site& site) {
  scheduler_.Record(id(), EventKind::kSite, site.hash);
  if (site.index >= world_.site_hits_.size()) world_.site_hits_.resize(AllSites().size());
  ++world_.site_hits_[site.index];
}

std::optional<Duration> Node::ReachFaultPoint(const Site& site) {
  ReachProbe(site);
  bool struck = false;
  for (Trigger& trigger : triggers_) {
    if (trigger.site_hash != site.hash || --trigger.remaining > 0) continue;
    scheduler_.Interrupt(std::move(trigger.action));
    struck = true;
  }
  if (struck) {
    std::erase_if(triggers_, [](const Trigger& trigger) { return trigger.remaining == 0; });
    Log("fault-point", "name", site.name);
    return Duration(0);
  }
  const FaultPointOptions& options = world_.options_.fault_points;
  if (!world_.delaying_points_.Fork(site.hash).Happens(options.enabled)) return std::nullopt;
  if (!delay_random_.Happens(options.fires)) return std::nullopt;
  return delay_random_.Between(Duration(0), options.delay_max);
}

bool Node::logging() const { return static_cast<bool>(world_.options_.observers.log); }

void Node::WriteLog(std::string_view event, std::vector<LogField> fields) {
  world_.options_.observers.log({scheduler_.now(), name_, event, std::move(fields)});
}

}  // namespace hotfire::sim
