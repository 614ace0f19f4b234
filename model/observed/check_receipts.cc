// Follows each message through each reader: deliveries, results, send-backs and retries.
#include <fmt/core.h>

#include "hotfire/model/observed/checks.h"

namespace hotfire::model::observed {
namespace {

// A broker may revive a popped message this long before its invisible time has passed.
constexpr Duration kReviveSlack = std::chrono::seconds(2);

class ReceiptCheck {
 public:
  explicit ReceiptCheck(Trial& trial) : trial_(trial), evidence_(trial.evidence), order_(trial) {}

  void Take(Step step) {
    const Event& event = evidence_[step];
    const uint32_t reader = evidence_.links[step].reader;
    if (reader == kNone || event.id == 0 || evidence_.messages[event.id].first == kNone) return;
    if (event.kind == Kind::kDeliver && IsForeign(event)) {
      trial_.findings.counts().consumed += RememberCopy(step) == kNone ? 1 : 0;
      return;
    }
    Receipt& receipt = trial_.ReceiptOf(reader, event.id);
    const bool has_results = evidence_.HasResults(event.group, event.id);
    if (event.kind == Kind::kDeliver) {
      Receive(step, receipt);
      if (event.pop && !evidence_.readers[reader].orderly) CheckInvisible(step, receipt);
      if (event.retries > 0 && !evidence_.readers[reader].pops) CheckRetry(step, receipt);
      if (!has_results && !event.pop) Succeed(step, receipt);
    } else if (event.kind == Kind::kSendBack) {
      SendBack(step, receipt, has_results);
    } else if (event.kind == Kind::kAck) {
      Acknowledge(step, receipt, has_results);
    } else {
      Finish(step, receipt);
    }
  }

 private:
  // From a queue of dead letters, or of another group's retries.
  bool IsForeign(const Event& event) const {
    const std::string_view topic = evidence_.Text(event.topic);
    return evidence_.IsDerived(event.topic) &&
           !(topic.starts_with(kRetryPrefix) &&
             topic.substr(kRetryPrefix.size()) == evidence_.Text(event.group));
  }

  // Returns the reader's previous delivery of the same copy.
  Step RememberCopy(Step step) {
    const Links& link = evidence_.links[step];
    if (link.queue == kNone) return kNone;
    const auto [entry, added] =
        copies_.try_emplace(std::tuple(link.reader, link.queue, evidence_[step].offset), step);
    const Step before = std::exchange(entry->second, step);
    return added || evidence_[before].id != evidence_[step].id ? kNone : before;
  }

  void Receive(Step step, Receipt& receipt) {
    ++receipt.deliveries;
    receipt.first = std::min(receipt.first, step);
    receipt.previous = std::exchange(receipt.latest, step);
    receipt.repeats = RememberCopy(step);
    const Event& event = evidence_[step];
    // With no place to tell it by, a delivery that follows a failure is the retry.
    const bool is_retry = event.retries > 0 || (evidence_.links[step].queue == kNone &&
                                                receipt.retries < receipt.hand_backs);
    if (receipt.repeats == kNone) ++(is_retry ? receipt.retries : receipt.copies);
  }

  void Finish(Step step, Receipt& receipt) {
    // A result that no delivery accounts for stands for its own.
    if (++receipt.results > receipt.deliveries) Receive(step, receipt);
    if (evidence_[step].result == Result::kOk) return Succeed(step, receipt);
    ++receipt.hand_backs;
  }

  void Acknowledge(Step step, Receipt& receipt, bool has_results) {
    if (receipt.acks >= receipt.deliveries) return;  // The client has repeated it.
    ++receipt.acks;
    const Event& pop = evidence_[receipt.latest];
    const bool timely =
        pop.delay == kNoTime || evidence_[step].at < pop.at + pop.delay - kReviveSlack;
    if (!has_results && pop.pop) Succeed(step, receipt);
    // While several pops are open, nothing tells which of them it ends.
    if (timely && receipt.acks == receipt.deliveries) receipt.acked_in_time = receipt.deliveries;
  }

  void Succeed(Step step, Receipt& receipt) {
    const Event& event = evidence_[step];
    Counts& counts = trial_.findings.counts();
    const Message& message = evidence_.messages[event.id];
    if (++receipt.successes == 1) {
      ++counts.consumed;
      order_.Add(step, receipt);
    } else if (message.ambiguous || evidence_.deleted.contains(evidence_[message.first].topic)) {
      counts.consumed += message.ambiguous && receipt.repeats == kNone ? 1 : 0;
    } else {
      ++counts.duplicated;
      trial_.Report(Invariant::kNoDuplicates, event.id, step, WhyRepeated(trial_, receipt), [&] {
        return fmt::format("{} {} {} again", NameOfReader(evidence_, evidence_.links[step].reader),
                           event.kind == Kind::kDeliver ? "received" : "consumed",
                           NameOfMessage(evidence_, event.id));
      });
    }
  }

  void SendBack(Step step, Receipt& receipt, bool has_results) {
    const Event& event = evidence_[step];
    const uint32_t reader = evidence_.links[step].reader;
    ++receipt.hand_backs;
    const bool was_delivered = receipt.latest != kNone;
    // Its delivery had been taken for a success.
    const bool undoes = was_delivered && !has_results && !evidence_[receipt.latest].pop;
    if (undoes && receipt.successes > 0) {
      --receipt.successes;
      if (receipt.successes == 0) --trial_.findings.counts().consumed;
    }
    const bool unlimited = event.max_retries < 0 || (receipt.sent_back && receipt.max_retries < 0);
    receipt.max_retries = unlimited ? -1 : std::max(receipt.max_retries, event.max_retries);
    receipt.sent_back = true;
    if (event.dead_letter && event.result == Result::kOk && !std::exchange(receipt.dead, true)) {
      ++trial_.findings.counts().dead_lettered;
    }
    if (event.delay == kNoTime) return;
    const int32_t before = was_delivered ? evidence_[receipt.latest].retries : 0;
    const int64_t retry = event.retries > 0 ? event.retries : before + int64_t{1};
    Duration& due = due_.try_emplace(std::tuple(reader, event.id, retry), kForever).first->second;
    due = std::min(due, event.at + event.delay - kClockSlack);
  }

  // Each copy has an invisible time of its own, and a send-back changes it. An orderly pop may
  // be repeated at once.
  void CheckInvisible(Step step, const Receipt& receipt) {
    const Event& event = evidence_[step];
    const Message& message = evidence_.messages[event.id];
    if (!evidence_.timed || receipt.previous == kNone || receipt.sent_back) return;
    if (message.attempts > 1 || message.commits > 1 || message.ambiguous) return;
    const Event& pop = evidence_[receipt.previous];
    if (!pop.pop || pop.delay == kNoTime || event.at >= pop.at + pop.delay - kReviveSlack) return;
    if (evidence_.deleted.contains(evidence_[message.first].topic)) return;
    const Causes& causes = trial_.causes;
    const Event* reset = causes.First(Effect::kResets, event.group, 0, step);
    const Event* fault = causes.Disturbing(event.broker, message.first, step);
    const Reason reason = FirstExcuse({
        reset == nullptr ? Reason() : causes.Blame(*reset, Excuse::kReset),
        causes.WhyClockWasOff(event.broker, event.id, step),
        fault == nullptr ? Reason() : causes.Blame(*fault, Excuse::kUnsavedOffsets),
        causes.WhyAnyLost(event.broker, step),
    });
    trial_.Report(Invariant::kNotEarly, event.id, step, reason, [&] {
      return fmt::format("{} popped {} again {} into an invisible time of {}",
                         evidence_.Text(event.group), NameOfMessage(evidence_, event.id),
                         Time(event.at - pop.at), Time(pop.delay));
    });
  }

  void CheckRetry(Step step, const Receipt& receipt) {
    const Event& event = evidence_[step];
    const uint32_t reader = evidence_.links[step].reader;
    if (evidence_.messages[event.id].ambiguous || evidence_.readers[reader].broadcasting) return;
    const auto due = due_.find(std::tuple(reader, event.id, int64_t{event.retries}));
    Reason clock;
    std::string flaw;
    if (receipt.hand_backs == 0) {
      flaw = ", though it had neither failed it nor sent it back";
    } else if (receipt.max_retries >= 0 && event.retries > receipt.max_retries) {
      flaw = fmt::format(", over its limit of {}", receipt.max_retries);
    } else if (evidence_.timed && due != due_.end() && event.at < due->second) {
      flaw = fmt::format(", {} early", Time(due->second - event.at));
      clock = trial_.causes.WhyClockWasOff(event.broker, event.id, step);
    } else {
      return;
    }
    const Reason reason = FirstExcuse({clock, trial_.causes.WhyAnyLost(event.broker, step)});
    trial_.Report(Invariant::kBoundedRetries, event.id, step, reason, [&] {
      return fmt::format("{} received retry {} of {}{}", NameOfReader(evidence_, reader),
                         event.retries, NameOfMessage(evidence_, event.id), flaw);
    });
  }

  Trial& trial_;
  const Evidence& evidence_;
  OrderCheck order_;
  absl::flat_hash_map<std::tuple<uint32_t, uint32_t, int64_t>, Step> copies_;
  absl::flat_hash_map<std::tuple<uint32_t, Name, int64_t>, Duration> due_;  // Of each retry.
};

}  // namespace

void CheckReceipts(Trial& trial) {
  ReceiptCheck check(trial);
  for (Step step = 0; step < trial.evidence.end(); ++step) check.Take(step);
}

}  // namespace hotfire::model::observed
