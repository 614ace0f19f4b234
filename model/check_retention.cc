// retention: files go oldest first and only for cause, a full disk stops puts, and the broker does
// not fill its own topics.
#include <fmt/core.h>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

using namespace std::chrono_literals;

constexpr Duration kSlack = 2s;

// Why the settings let the file go, or nothing if they do not.
std::string GroundsFor(const Evidence& evidence, const Removal& removal) {
  const Contract& contract = evidence.ShardOf(removal.node).On(removal.node).contract;
  // A pass decides as it begins, and a fault can hold it up for any time.
  const Duration recent = removal.at - kSlack;
  const bool prompt = evidence.timeline.LongestQuiet(removal.node, recent, removal.at) == kSlack;
  const int32_t used =
      evidence.timeline.UsageIn(removal.node, prompt ? recent : 0s, removal.at).most;
  if (contract.forces_cleanup && used > contract.force_mark) {
    return fmt::format("since its disk was over {}% full", contract.force_mark);
  }
  if (removal.age + kSlack < contract.reserved && prompt) return "";
  const auto is_delete_hour = [&](Duration time) {
    return contract.delete_hours[(time + 24h) / 1h % 24];
  };
  const bool due = used > contract.expire_mark || is_delete_hour(removal.time_of_day) ||
                   is_delete_hour(removal.time_of_day - kSlack);
  const bool expired = removal.age + kSlack >= contract.reserved ||
                       evidence.timeline.FirstClockFault(removal.node, removal.at) != nullptr;
  return expired && (due || !prompt) ? "since it had expired" : "";
}

// "413 messages, from 0 to 412", of the removals that make up this one's pass.
std::string TollOf(const Evidence& evidence, const Removal& removal) {
  MessageId first = kNone;
  MessageId last = 0;
  size_t count = 0;
  for (const Copy& copy : evidence.copies.all()) {
    if (copy.cleaned == nullptr || copy.message == kNone || copy.cleaned->node != removal.node)
      continue;
    if (std::chrono::abs(copy.cleaned->at - removal.at) > kSlack) continue;
    first = std::min(first, copy.message);
    last = std::max(last, copy.message);
    ++count;
  }
  return count == 0 ? "no message" : fmt::format("{} messages, from {} to {}", count, first, last);
}

// Since when the master must have known that its disk was too full to take this copy, if it must.
// `serving` is one of its earlier appends, since which it has been no more than slowed.
std::optional<Duration> KnownFullSince(const Evidence& evidence, const Copy& copy,
                                       Duration& serving) {
  const Timeline& timeline = evidence.timeline;
  const Contract& contract = evidence.history.WriterOf(copy).contract;
  const Duration window = contract.clean_interval + kSlack;
  const std::optional<Duration> slowness = timeline.SlownessIn(copy.node, serving, copy.at);
  if (!slowness || serving == kForever) serving = copy.at;
  Duration since = copy.at - window;
  if (timeline.LongestQuiet(copy.node, since, copy.at) < window) {
    if (!slowness || copy.message == kNone) return std::nullopt;
    // A slow disk puts off each look at its usage. A put that was let in may wait for any time, so
    // what counts is when its send began.
    since = evidence.history.sends[copy.message].began - window - 2 * *slowness;
    if (since < serving) return std::nullopt;
  }
  if (timeline.UsageIn(copy.node, since, copy.at).least <= contract.refuse_mark)
    return std::nullopt;
  return since;
}

void CheckRefusals(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  std::vector<Duration> serving(history.nodes.size(), kForever);
  for (const Copy& copy : evidence.copies.all()) {
    const std::optional<Duration> since = KnownFullSince(evidence, copy, serving[copy.node]);
    if (!since) continue;
    findings.Add(Invariant::kRetention, {copy.message, copy.queue, kNone, copy.at}, {}, [&] {
      return fmt::format("at {} {} took a put, with its disk over {}% full for {}", Time(copy.at),
                         history.nodes[copy.node], history.WriterOf(copy).contract.refuse_mark,
                         Time(copy.at - *since));
    });
  }
}

// A scan appends a half again at most once, for each attempt that stored it, and only until the
// broker gives it up. A crash repeats scans, and so does a new master.
void CheckHalves(const Evidence& evidence, MessageId message, Findings& findings) {
  const History& history = evidence.history;
  const Send& send = history.sends[message];
  int64_t halves = 0;
  const Copy* latest = nullptr;
  for (const Copy* copy = evidence.copies.Of(message); copy != nullptr;
       copy = copy->same_message()) {
    if (evidence.QueueOf(*copy).role != Queue::Role::kHalf) continue;
    if (++halves == 1) latest = copy;
  }
  if (halves <= send.attempts) return;
  const Replica& master = history.MasterOf(latest->queue);
  const Duration span = latest->at - send.began;
  if (evidence.timeline.QuietBefore(latest->at) < span ||
      evidence.timeline.FailoverIn(latest->shard, send.began, latest->at) != nullptr) {
    return;
  }
  const int64_t scans = span / master.contract.check_interval + 1;
  if (halves <= send.attempts * (std::min<int64_t>(scans, master.contract.check_limit) + 1)) return;
  // Its count of checks may be garbled.
  const Reason reason = evidence.copies.WhyMisfiled(message, latest->queue, latest->offset);
  findings.Add(Invariant::kRetention, {message, latest->queue}, reason, [&] {
    return fmt::format("{} has {} half messages after {} scans", NameOfMessage(history, message),
                       halves, scans);
  });
}

}  // namespace

Reason Evidence::WhyRemoved(const Removal& removal) const {
  const auto [known, added] = removal_reasons.try_emplace(&removal);
  if (!added) return known->second;
  const std::string grounds = removal.was_oldest ? GroundsFor(*this, removal) : "";
  const std::string fact =
      fmt::format("the cleanup pass of {} at {} took {}", history.nodes[removal.node],
                  Time(removal.at), TollOf(*this, removal));
  if (grounds.empty()) return known->second = {std::nullopt, fact + ", with no cause"};
  return known->second = {Excuse::kCleanup, fact + ", " + grounds};
}

void CheckRetention(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  for (const Removal& removal : history.removals) {
    if (removal.was_newest || (removal.was_oldest && !GroundsFor(evidence, removal).empty()))
      continue;
    const Reason reason{std::nullopt, removal.was_oldest
                                          ? "neither its age nor the disk's usage called for it"
                                          : "an older file was left"};
    findings.Add(Invariant::kRetention, {.at = removal.at}, reason, [&] {
      return fmt::format("at {} {} deleted the file at log offset {}", Time(removal.at),
                         history.nodes[removal.node], removal.log_offset);
    });
  }
  // No mark is lower than this.
  if (std::ranges::any_of(history.usages, [](const Usage& usage) { return usage.least > 30; })) {
    CheckRefusals(evidence, findings);
  }
  for (MessageId message = 0; message < history.sends.size(); ++message) {
    if (history.sends[message].is_transaction()) CheckHalves(evidence, message, findings);
  }
}

}  // namespace hotfire::model
