#include "hotfire/model/observed/causes.h"

#include <fmt/core.h>

#include "hotfire/model/observed/wording.h"

namespace hotfire::model::observed {
namespace {

// How long routes, member lists and replicas may take to recover from a fault.
constexpr Duration kConvergence = std::chrono::minutes(5);
// How long an undisturbed slave may take to copy a record.
constexpr Duration kCopy = std::chrono::seconds(2);

std::vector<Effect> EffectsOf(std::string_view kind) {
  using enum Effect;
  if (kind == "kill") return {kStalls, kEnds, kCrashes};
  if (kind == "power-loss") return {kStalls, kEnds, kCrashes, kCutsPower};
  if (kind == "wipe-disk") return {kStalls, kEnds, kCrashes, kWipes};
  if (kind == "stop") return {kStalls, kEnds};
  if (kind == "flip-bit") return {kFlips};
  if (kind == "clock") return {kStalls, kStepsClock};
  if (kind == kCleanupFault) return {kCleans};
  if (kind == "pause") return {kStalls};
  if (kind.find("disk") != kind.npos) return {kStalls, kJams};
  return {};
}

bool IsDurable(const Event& sighting) {
  return sighting.kind == Kind::kSend && sighting.result == Result::kOk && sighting.wait;
}

}  // namespace

Causes::Causes(const Evidence& evidence) : evidence_(evidence) {
  for (const Event& event : evidence.history.events) {
    if (event.broker != 0) brokers_.insert(event.broker);
  }
  if (!evidence.Has(Kind::kFault) && !evidence.Has(Kind::kReset)) return;
  for (Step step = 0; step < evidence.end(); ++step) {
    if (evidence[step].kind == Kind::kFault) AddFault(step);
    if (evidence[step].kind == Kind::kReset) Add(Effect::kResets, evidence[step].group, step);
  }
}

// "broker-a-0" and "broker-a.master" are nodes of "broker-a". `broker` is zero unless it is known.
Causes::Target Causes::TargetOf(std::string_view node, Name broker) const {
  const Name own = evidence_.history.names.Find(node);
  if (node.empty() || brokers_.contains(own)) return {broker != 0 ? broker : own};
  const std::string_view stem = node.substr(0, node.find_last_of("-."));
  const Name group = evidence_.history.names.Find(stem);
  if (broker == 0 && !brokers_.contains(group)) return {own};
  if (broker != 0 && group != broker) return {broker, true};
  const std::string_view member = node.substr(stem.size() + 1);
  const bool is_later = member != "0" && member.find_first_not_of("0123456789") == member.npos;
  const bool fails_over = evidence_.history.BrokerOf(group).fails_over;
  return {group, true, !fails_over && (is_later || member == "slave")};
}

void Causes::AddFault(Step step) {
  const Event& fault = evidence_[step];
  const bool disturbs = evidence_.Text(fault.label) != kCleanupFault;
  if (disturbs) Add(Effect::kAny, 0, step);
  std::string_view rest = evidence_.Text(fault.client);
  // A client's name may have a space in it, and a link fault lists its nodes with spaces.
  if (rest.find(' ') != rest.npos) AddEffects(step, {fault.client});
  do {
    const std::string_view node = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(rest.size(), node.size() + 1));
    if (node.empty() && fault.client != 0) continue;
    if (disturbs && node.starts_with("controller")) Add(Effect::kDisturbs, 0, step);
    const Target target = TargetOf(node, fault.broker);
    if (target.name == 0 && !node.empty()) continue;
    AddEffects(step, target);
    if (disturbs) Add(Effect::kDisturbs, target.name, step);
  } while (!rest.empty());
}

void Causes::AddEffects(Step step, const Target& target) {
  using enum Effect;
  const Event& fault = evidence_[step];
  const Broker& broker = evidence_.history.BrokerOf(target.name);
  const bool unsettled = Disturbing(target.name, step, step) != nullptr;
  // A member that has lost its disk is not elected until it has copied the log again.
  const bool has_heir = target.is_one && broker.fails_over && broker.replicas > 1 &&
                        !broker.contract.elects_unclean && !unsettled;
  if (fault.torn) Add(kTears, target.name, step);
  for (const Effect effect : EffectsOf(evidence_.Text(fault.label))) {
    if (target.is_slave && effect != kFlips) continue;
    Add(effect, target.name, step);
    if (effect == kWipes && !has_heir) Add(kWipesLog, target.name, step);
    if (effect == kCutsPower && unsettled) Add(kCutsPowerUnsettled, target.name, step);
  }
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

const Event* Causes::Disturbing(Name broker, Step from, Step to) const {
  return During(Effect::kDisturbs, broker, evidence_[from].at - kConvergence, to);
}

Step Causes::After(Duration time, Step limit) const {
  const auto& events = evidence_.history.events;
  const auto later = std::ranges::upper_bound(events, time, {}, &Event::at);
  return std::min(limit, static_cast<Step>(later - events.begin()));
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
  // Only a stall that began before the flush was due can have put it off until then.
  const Step struck = evidence_.StepOf(*loss);
  const Step due = After(seen.done() + contract.flush, struck);
  if (During(Effect::kStalls, seen.broker, seen.done(), due) != nullptr &&
      During(Effect::kStalls, seen.broker, loss->at - kConvergence, struck) != nullptr) {
    return reason;
  }
  return {std::nullopt, reason.text + ", by when it was due to be flushed"};
}

// A slave acknowledges before it flushes, but its master has to fail as well for that to matter.
const Event* Causes::PowerLossOfReplica(Step sighting, Step from, Step by) const {
  const Event& seen = evidence_[sighting];
  // After another fault, a member may only just have copied even an old record.
  if (const Event* loss = First(Effect::kCutsPowerUnsettled, seen.broker, from, by)) return loss;
  const Duration flush = evidence_.history.BrokerOf(seen.broker).contract.flush;
  const Event* loss =
      First(Effect::kCutsPower, seen.broker, from, After(seen.done() + kCopy + flush, by));
  if (loss == nullptr || !TargetOf(evidence_.Text(loss->client), loss->broker).is_one) return loss;
  const Event* next = First(Effect::kDisturbs, seen.broker, evidence_.StepOf(*loss) + 1, by);
  return next == nullptr ? nullptr : loss;
}

Reason Causes::WhyFailedOver(Step sighting, Step from, Step by) const {
  const Event& seen = evidence_[sighting];
  const Broker& broker = evidence_.history.BrokerOf(seen.broker);
  const Event* fault = broker.fails_over ? Disturbing(seen.broker, from, by) : nullptr;
  if (fault == nullptr) return {};
  const bool all_had_it = broker.waits_for_all && IsDurable(seen);
  const Step copied = After(seen.done() + kCopy, by);
  // Under the safe settings, a fault at the very time of the answer is taken to follow it.
  const Step answered = std::max(sighting, After(seen.done() - Duration(1), by));
  const Event* early = Disturbing(seen.broker, from, all_had_it ? answered : copied);
  if (early != nullptr && !all_had_it) return Blame(*early, Excuse::kUnreplicatedTail);
  if (const Event* loss = PowerLossOfReplica(sighting, from, by)) {
    return Blame(*loss, Excuse::kUnflushedReplica);
  }
  if (early != nullptr) return Blame(*early, Excuse::kSetShrank);
  Reason reason = Blame(*fault, Excuse::kUncleanElection);
  if (broker.contract.elects_unclean) return reason;
  return {std::nullopt, reason.text + (all_had_it ? ", but every member in sync had acknowledged it"
                                                  : ", by when it was due to be copied")};
}

Reason Causes::WhyLost(Step sighting, Step by) const {
  const Event& seen = evidence_[sighting];
  // A delivery shows only that the copy was stored at some time since its send.
  const Step from =
      seen.kind == Kind::kSend ? sighting : std::min(sighting, evidence_.messages[seen.id].first);
  if (const Event* wipe = First(Effect::kWipesLog, seen.broker, from, by)) {
    return Blame(*wipe, Excuse::kWipedDisk);
  }
  // Recovery cuts the log at a flipped record, however old that is.
  if (const Event* flip = First(Effect::kFlips, seen.broker, 0, by)) {
    return Blame(*flip, Excuse::kBitFlip);
  }
  return FirstExcuse({WhyFailedOver(sighting, from, by), WhyUnflushed(sighting, from, by)});
}

Reason Causes::WhyAnyLost(Name broker, Step by) const {
  using enum Effect;
  for (const auto& [effect, excuse] :
       {std::pair(kCutsPower, Excuse::kUnflushedTail), std::pair(kWipesLog, Excuse::kWipedDisk),
        std::pair(kFlips, Excuse::kBitFlip)}) {
    if (const Event* fault = First(effect, broker, 0, by)) return Blame(*fault, excuse);
  }
  const Event* fault = First(kDisturbs, broker, 0, by);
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

Reason Causes::WhyClockWasOff(Name broker, Name id, Step by) const {
  const Event& send = evidence_[evidence_.messages[id].first];
  const Event* clock = First(Effect::kStepsClock, broker, 0, by);
  // Only a timer's time can come from its producer.
  if (clock == nullptr && send.delay != kNoTime) {
    clock = First(Effect::kStepsClock, send.client, 0, by);
  }
  return clock == nullptr ? Reason() : Blame(*clock, Excuse::kClockStep);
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
