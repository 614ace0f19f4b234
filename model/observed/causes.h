// Finds the fault or the reset behind an anomaly, and holds it against the broker's settings.
#pragma once

#include "hotfire/model/findings.h"
#include "hotfire/model/observed/evidence.h"

namespace hotfire::model::observed {

// What a fault can do. One fault may have several effects. A slave that cannot be elected has only
// the first four.
enum class Effect : uint8_t {
  kAny,       // To any node or link.
  kDisturbs,  // A broker group, by way of a member or a controller.
  kTears,
  kFlips,
  kStalls,  // A node's timers.
  kJams,    // A disk.
  kEnds,    // A process, gracefully or not.
  kCrashes,
  kCutsPower,
  kCutsPowerUnsettled,  // While its broker group still felt another fault.
  kWipes,
  kWipesLog,  // With no other member sure to have it and take over.
  kCleans,
  kStepsClock,
  kResets,  // A group's offsets.
};

// The kinds of fault that are no step of a scenario.
inline constexpr std::string_view kCleanupFault = "cleanup";
inline constexpr std::string_view kDiskFullFault = "disk-full";

class Causes {
 public:
  explicit Causes(const Evidence& evidence);

  // The first event in [from, to) with this effect on the broker, client or group, or null.
  const Event* First(Effect effect, Name target, Step from, Step to) const;
  // One that came before the step `to` and lasted until the time `since`, or null.
  const Event* During(Effect effect, Name target, Duration since, Step to) const;
  // A fault that could still be felt between the two steps.
  const Event* Unsettling(Step from, Step to) const;
  // The same, among those that struck the broker group or a controller.
  const Event* Disturbing(Name broker, Step from, Step to) const;
  // The first step that is later than `time`, or else `limit`.
  Step After(Duration time, Step limit) const;

  // Why the copy that a send or a delivery showed could be gone from its queue by the step `by`.
  Reason WhyLost(Step sighting, Step by) const;
  // Why any record of the broker could have been lost, or garbled, by then.
  Reason WhyAnyLost(Name broker, Step by) const;
  Reason WhyDamaged(Name broker, Step by) const;
  // Why the broker's clock, or that of the message's producer, could be off by then.
  Reason WhyClockWasOff(Name broker, Name id, Step by) const;

  // "power-loss of broker-a-0 at 20s", with the excuse.
  Reason Blame(const Event& fact, Excuse excuse) const;

 private:
  struct Entry {
    Step step;
    Step longest;  // Of this entry and those before it, the one that ends last.
  };

  // One of the nodes that a fault names.
  struct Target {
    Name name = 0;          // A broker group or a client. Zero stands for all.
    bool is_one = false;    // It is one member of that broker group.
    bool is_slave = false;  // That member is never a master.
  };

  void Add(Effect effect, Name target, Step step);
  void AddFault(Step step);
  void AddEffects(Step step, const Target& target);
  Target TargetOf(std::string_view node, Name broker) const;
  std::span<const Entry> EntriesOf(Effect effect, Name target) const;
  Reason WhyUnflushed(Step sighting, Step from, Step by) const;
  Reason WhyFailedOver(Step sighting, Step from, Step by) const;
  const Event* PowerLossOfReplica(Step sighting, Step from, Step by) const;

  const Evidence& evidence_;
  absl::flat_hash_set<Name> brokers_;
  // A target of zero stands for all.
  absl::flat_hash_map<std::pair<Effect, Name>, std::vector<Entry>> entries_;
};

// The first that has an excuse, or else the first that says more than the default.
Reason FirstExcuse(std::initializer_list<Reason> reasons);

}  // namespace hotfire::model::observed
