#include "hotfire/model/observed/causes.h"

#include <fmt/core.h>

#include "hotfire/model/observed/wording.h"

namespace hotfire::model::observed {
namespace {

// How long routes, member lists and replicas may take to recover from a fault.
constexpr Duration kConvergence = std::chrono::minutes(5);

std::vector<Effect> EffectsOf(std::string_view kind) {
  using enum Effect;
  if (kind == "kill") return {kStalls, kEnds, kCrashes};
  if (kind == "power-loss") return {kStalls, kEnds, kCrashes, kCutsPower};
  if (kind == "wipe-disk") return {kStalls, kEnds, kCrashes, kWipes};
  if (kind == "stop") return {kStalls, kEnds};
  if (kind == "flip-bit") return {kFlips};
  if (kind == "clock") return {kStalls, kStepsClock};
  if (kind == kCleanupFault) return {kCleans};
  if (kind == "pause" || kind.find("disk") != kind.npos) return {kStalls};
  return {};
}

bool IsDurable(const Event& sighting) {
  return sighting.kind == Kind::kSend && sighting.result == Result::kOk && sighting.wait;
}

}  // namespace

Causes::Causes(const Evidence& evidence) : evidence_(evidence) {
  absl::flat_hash_set<std::string_view> brokers;
  for (const Event& event : evidence.history.events) {
    if (event.broker != 0) brokers.insert(evidence.Text(event.broker));
  }
  for (Step step = 0; step < evidence.end(); ++step) {
    if (evidence[step].kind == Kind::kFault) AddFault(step, brokers);
    if (evidence[step].kind == Kind::kReset) Add(Effect::kResets, evidence[step].group, step);
  }
}

void Causes::AddFault(Step step, const absl::flat_hash_set<std::string_view>& brokers) {
  const Event& fault = evidence_[step];
  Name target = fault.broker != 0 ? fault.broker : fault.client;
  // "broker-a-0" and "broker-a.master" are nodes of "broker-a".
  const std::string_view node = evidence_.Text(target);
  const std::string_view group = node.substr(0, node.find_last_of("-."));
  if (!brokers.contains(node) && brokers.contains(group)) {
    target = evidence_.history.names.Find(group);
  }
  if (evidence_.Text(fault.label) != kCleanupFault) Add(Effect::kAny, 0, step);
  for (const Effect effect : EffectsOf(evidence_.Text(fault.label))) {
    // A producer's clock counts too, so any clock does.
    Add(effect, effect == Effect::kStepsClock ? 0 : target, step);
  }
  if (fault.torn) Add(Effect::kTears, target, step);
}

void Causes::Add(Effect effect, Name target, Step step) {
  std::vector<Entry>& entries = entries_[{effect, target}];
  const bool outlasted =
      !entries.empty() && evidence_[entries.back().longest].done() > evidence_[step].done();
  entries.push_back({step, outlasted ? entries.back().longest : step});
}

std::span<const Causes::Entry> Causes::EntriesOf(Effect effect, Name target) const {
  const auto found = entries_.find(std::pair(effect, target));
  return found == entries_.end() ? std::span<const Entry>() : found->second;
}

const Event* Causes::First(Effect effect, Name target, Step from, Step to) const {
  Step first = to;
  for (const Name each : {target, Name{0}}) {
    const std::span<const Entry> entries = EntriesOf(effect, each);
    const auto found = std::ranges::lower_bound(entries, from, {}, &Entry::step);
    if (found != entries.end()) first = std::min(first, found->step);
  }
  return first < to ? &evidence_[first] : nullptr;
}

const Event* Causes::During(Effect effect, Name target, Duration since, Step to) const {
  for (const Name each : {target, Name{0}}) {
    const std::span<const Entry> entries = EntriesOf(effect, each);
    const auto after = std::ranges::lower_bound(entries, to, {}, &Entry::step);
    if (after == entries.begin()) continue;
    if (const Event& fact = evidence_[after[-1].longest]; fact.done() >= since) return &fact;
  }
  return nullptr;
}

const Event* Causes::Unsettling(Step from, Step to) const {
  return During(Effect::kAny, 0, evidence_[from].at - kConvergence, to);
}

Reason Causes::Blame(const Event& fact, Excuse excuse) const {
  return {excuse, fmt::format("{} {}", Describe(evidence_, fact), When(evidence_, fact))};
}

Reason Causes::WhyUnflushed(Step sighting, Step from, Step by) const {
  const Event& seen = evidence_[sighting];
  const Event* loss = First(Effect::kCutsPower, seen.broker, from, by);
  if (loss == nullptr) return {};
  const Contract& contract = evidence_.history.BrokerOf(seen.broker).contract;
  Reason reason = Blame(*loss, Excuse::kUnflushedTail);
  if (contract.sync_flush && IsDurable(seen)) {
    return {std::nullopt, reason.text + ", but SYNC_FLUSH acknowledges only what is durable"};
  }
  if (loss->at - seen.done() <= contract.flush) return reason;
  const Event* stall = During(Effect::kStalls, seen.broker, seen.done(), evidence_.StepOf(*loss));
  if (stall != nullptr) return reason;
  return {std::nullopt, reason.text + ", by when it was due to be flushed"};
}

Reason Causes::WhyFailedOver(Step sighting, Step by) const {
  const Event& seen = evidence_[sighting];
  const Broker& broker = evidence_.history.BrokerOf(seen.broker);
  const Event* fault = broker.fails_over ? Unsettling(sighting, by) : nullptr;
  if (fault == nullptr) return {};
  Reason reason = Blame(*fault, Excuse::kUnreplicatedTail);
  if (!broker.waits_for_all || !IsDurable(seen)) return reason;
  const Event* in_flight = First(Effect::kAny, 0, sighting, by);
  if (in_flight == nullptr || in_flight->at >= seen.done())
    in_flight = Unsettling(sighting, sighting);
  if (const Event* loss = First(Effect::kCutsPower, seen.broker, sighting, by)) {
    return Blame(*loss, Excuse::kUnflushedReplica);
  }
  if (in_flight != nullptr) return Blame(*in_flight, Excuse::kSetShrank);
  return {std::nullopt, reason.text + ", but every member in sync had acknowledged it"};
}

Reason Causes::WhyLost(Step sighting, Step by) const {
  const Event& seen = evidence_[sighting];
  // A delivery shows only that the copy was stored at some time since its send.
  const Step from =
      seen.kind == Kind::kSend ? sighting : std::min(sighting, evidence_.messages[seen.id].first);
  if (const Event* wipe = First(Effect::kWipes, seen.broker, from, by)) {
    return Blame(*wipe, Excuse::kWipedDisk);
  }
  // Recovery cuts the log at a flipped record, however old that is.
  if (const Event* flip = First(Effect::kFlips, seen.broker, 0, by)) {
    return Blame(*flip, Excuse::kBitFlip);
  }
  return FirstExcuse({WhyFailedOver(sighting, by), WhyUnflushed(sighting, from, by)});
}

Reason Causes::WhyAnyLost(Name broker, Step by) const {
  using enum Effect;
  for (const auto& [effect, excuse] :
       {std::pair(kCutsPower, Excuse::kUnflushedTail), std::pair(kWipes, Excuse::kWipedDisk),
        std::pair(kFlips, Excuse::kBitFlip)}) {
    if (const Event* fault = First(effect, broker, 0, by)) return Blame(*fault, excuse);
  }
  const Event* fault = First(kAny, 0, 0, by);
  if (fault == nullptr || !evidence_.history.BrokerOf(broker).fails_over) return {};
  return Blame(*fault, Excuse::kUnreplicatedTail);
}

Reason Causes::WhyDamaged(Name broker, Step by) const {
  if (const Event* flip = First(Effect::kFlips, broker, 0, by)) {
    return Blame(*flip, Excuse::kBitFlip);
  }
  const Event* tear = First(Effect::kTears, broker, 0, by);
  return tear == nullptr ? Reason() : Blame(*tear, Excuse::kTornRecord);
}

Reason FirstExcuse(std::initializer_list<Reason> reasons) {
  const Reason none;
  const Reason* best = &none;
  for (const Reason& reason : reasons) {
    if (reason.excuse) return reason;
    if (best->text == none.text) best = &reason;
  }
  return *best;
}

}  // namespace hotfire::model::observed
