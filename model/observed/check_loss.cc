// Finds the acknowledged messages that a reader will never get: those that it was taken past, those
// that are gone from their queue, and, once it has drained, all that it did not finish.
#include <fmt/core.h>

#include <queue>

#include "hotfire/model/observed/checks.h"

namespace hotfire::model::observed {
namespace {

using Claim = Subscriptions::Claim;

// The acknowledged sends of one queue that a reader has yet to pass.
class Backlog {
 public:
  // Calls passed(send, was_behind) for each below `to`. A send was behind if the reader had already
  // been further along when it was made.
  template <typename Passed>
  void Advance(const Evidence& evidence, Step step, int64_t to, Passed passed) {
    const std::vector<Step>& acked = evidence.queues[evidence.links[step].queue].acked;
    for (; taken_ < acked.size() && acked[taken_] < step; ++taken_) {
      const int64_t offset = evidence[acked[taken_]].offset;
      waiting_.emplace(offset, acked[taken_], offset < furthest_);
    }
    for (; !waiting_.empty() && std::get<0>(waiting_.top()) < to; waiting_.pop()) {
      passed(std::get<1>(waiting_.top()), std::get<2>(waiting_.top()));
    }
    furthest_ = std::max(furthest_, to);
  }

 private:
  using Entry = std::tuple<int64_t, Step, bool>;

  size_t taken_ = 0;
  int64_t furthest_ = 0;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting_;
};

class LossCheck {
 public:
  explicit LossCheck(Trial& trial)
      : trial_(trial), evidence_(trial.evidence), causes_(trial.causes), filters_(trial.filters) {}

  void Take(Step step) {
    const Event& event = evidence_[step];
    const Links& link = evidence_.links[step];
    const bool delivers = event.kind == Kind::kDeliver;
    const bool moves = event.kind == Kind::kSeek || event.kind == Kind::kSkip;
    if (link.queue == kNone || link.reader == kNone) return;
    if (!delivers && !moves && event.kind != Kind::kCommit) return;
    // What a pop passes may have gone to a connection that had closed, and will be revived.
    if (evidence_.readers[link.reader].pops && event.kind != Kind::kSeek) return;
    const int64_t start = link.seek == kNone ? 0 : evidence_[link.seek].offset;
    const std::pair key(link.reader, link.queue);
    const int64_t to = event.offset + (delivers ? 1 : 0);
    fetched_[key].Advance(evidence_, step, to, [&](Step send, bool was_behind) {
      if (evidence_[send].offset >= start) return Pass(step, send, was_behind);
      if (MustRememberStart()) trial_.ReceiptOf(link.reader, evidence_[send].id).settled = true;
    });
    if (event.kind != Kind::kCommit) return;
    committed_[key].Advance(evidence_, step, to, [&](Step send, bool /*was_behind*/) {
      if (evidence_[send].offset >= start) CommitPast(step, send);
    });
  }

  void TakeDisplaced(Step send, Step noticed) {
    const Event& event = evidence_[send];
    if (evidence_.messages[event.id].attempts > 1) return;
    const Event& shown = evidence_[noticed];
    const bool is_beyond = shown.kind == Kind::kQueueEnd || shown.offset != event.offset;
    // A member that copied the log after a cleanup starts an emptied queue afresh.
    const bool fails_over = evidence_.history.BrokerOf(event.broker).fails_over;
    const Reason reason =
        FirstExcuse({causes_.WhyLost(send, noticed), causes_.WhyDamaged(event.broker, noticed),
                     is_beyond && fails_over ? WhyCleaned(send, noticed) : Reason()});
    const auto describe = [&] {
      const int64_t end = shown.offset + (shown.kind == Kind::kSend ? 1 : 0);
      return fmt::format("{} was acknowledged at {}, {}", NameOfMessage(evidence_, event.id),
                         NameOfPlace(evidence_, event),
                         is_beyond ? fmt::format("but that queue now ends at offset {}", end)
                                   : "which now names " + NameOfMessage(evidence_, shown.id));
    };
    const auto readers = evidence_.readers_of.find(event.topic);
    if (readers == evidence_.readers_of.end()) return Lose(send, noticed, reason, describe);
    for (const uint32_t reader : readers->second) {
      if (ClaimOf(reader, send) == Claim::kNone) continue;
      Receipt& receipt = trial_.ReceiptOf(reader, event.id);
      if (receipt.deliveries > 0 || std::exchange(receipt.settled, true)) continue;
      Lose(send, noticed, reason, describe);
    }
  }

  void TakeDrained(const Message& message) {
    if (message.acked == kNone || (message.transaction && message.commits == 0)) return;
    const Event& send = evidence_[message.acked];
    const auto readers = evidence_.readers_of.find(send.topic);
    if (readers == evidence_.readers_of.end() || evidence_.deleted.contains(send.topic)) return;
    bool reached_any = false;
    for (const uint32_t reader : readers->second) {
      reached_any |= Find(reader, send.id).deliveries > 0;
    }
    for (const uint32_t reader : readers->second) {
      const Receipt& receipt = Find(reader, send.id);
      if (receipt.successes > 0 || receipt.dead || receipt.settled) continue;
      const Claim claim = ClaimOf(reader, message.acked);
      if (claim == Claim::kNone) continue;
      const Reason reason = WhyUnfinished(reader, message, receipt, claim);
      const auto describe = [&] {
        return fmt::format("{} was {}, but {} never {} it", NameOfMessage(evidence_, send.id),
                           message.transaction ? "committed" : "acknowledged",
                           NameOfReader(evidence_, reader),
                           receipt.deliveries > 0 ? "finished" : "received");
      };
      Lose(message.acked, evidence_.end(), reason, describe);
      if (message.transaction && !std::exchange(reached_any, true)) {
        trial_.Report(Invariant::kTransactionsResolve, send.id, evidence_.end(), reason, describe);
      }
    }
  }

 private:
  // Only the checks that follow the last event ask what a reader chose to leave out.
  bool MustRememberStart() const { return evidence_.history.drained || !trial_.displaced.empty(); }

  const Receipt& Find(uint32_t reader, Name id) const {
    static constexpr Receipt kUnseen;
    const auto found = trial_.receipts.find(std::pair(reader, id));
    return found == trial_.receipts.end() ? kUnseen : found->second;
  }

  Claim ClaimOf(uint32_t reader, Step send) {
    const Reader& who = evidence_.readers[reader];
    return filters_.ClaimOf(who.group, who.client, send, evidence_.end());
  }

  template <typename Describe>
  void Lose(Step send, Step step, const Reason& reason, Describe describe) {
    ++trial_.findings.counts().lost;
    trial_.Report(Invariant::kNoLoss, evidence_[send].id, step, reason, describe);
  }

  void Pass(Step step, Step send, bool was_behind) {
    const Event& event = evidence_[step];
    const uint32_t reader = evidence_.links[step].reader;
    const Name id = evidence_[send].id;
    if (const Receipt& receipt = Find(reader, id); receipt.deliveries > 0 || receipt.settled)
      return;
    const Claim claim = filters_.ClaimOf(event.group, event.client, send, step);
    if (claim == Claim::kNone) return;
    trial_.ReceiptOf(reader, id).settled = true;
    Lose(send, step, WhyPassed(event.group, send, step, claim, was_behind), [&] {
      return fmt::format("{} was acknowledged at {}, but {} passed it and never received it",
                         NameOfMessage(evidence_, id), NameOfPlace(evidence_, evidence_[send]),
                         NameOfReader(evidence_, reader));
    });
  }

  void CommitPast(Step step, Step send) {
    const Event& commit = evidence_[step];
    const uint32_t reader = evidence_.links[step].reader;
    const Name id = evidence_[send].id;
    if (!evidence_.HasResults(commit.group, id)) return;
    const Receipt& receipt = Find(reader, id);
    if (receipt.deliveries == 0 || receipt.successes > 0 || receipt.sent_back) return;
    if (receipt.settled ||
        filters_.ClaimOf(commit.group, commit.client, send, step) != Claim::kOwed)
      return;
    trial_.ReceiptOf(reader, id).settled = true;
    const Event* reset = causes_.First(Effect::kResets, commit.group, send, step);
    const Reason reason = reset == nullptr ? Reason() : causes_.Blame(*reset, Excuse::kReset);
    const auto describe = [&] {
      return fmt::format("{} committed past {}, which it neither consumed nor sent back",
                         NameOfReader(evidence_, reader), NameOfMessage(evidence_, id));
    };
    trial_.Report(Invariant::kSafeCommits, id, step, reason, describe);
    Lose(send, step, reason, describe);
  }

  Reason WhyCleaned(Step send, Step step) const {
    const Event* cleanup = causes_.First(Effect::kCleans, evidence_[send].broker, send, step);
    return cleanup == nullptr ? Reason() : causes_.Blame(*cleanup, Excuse::kCleanup);
  }

  // A reset takes a moment to reach the broker, and longer if a fault is in its way.
  const Event* ResetOver(Name group, Step send, Step step) const {
    constexpr Duration kMoment = std::chrono::seconds(5);
    const Event* reset = causes_.During(Effect::kResets, group, Duration::min(), step);
    const Event* recent =
        causes_.During(Effect::kResets, group, evidence_[send].at - kMoment, step);
    if (reset == nullptr || recent != nullptr) return recent;
    const Step arrived = causes_.After(reset->at + kMoment, step);
    const bool hindered = causes_.Unsettling(evidence_.StepOf(*reset), arrived) != nullptr &&
                          causes_.Unsettling(send, step) != nullptr;
    return hindered ? reset : nullptr;
  }

  Reason WhyPassed(Name group, Step send, Step step, Claim claim, bool was_behind) const {
    const Event& sent = evidence_[send];
    if (claim == Claim::kDisputed) {
      return {Excuse::kMixedSubscriptions, "another filter of the group excludes it"};
    }
    Reason lost = causes_.WhyLost(send, step);
    if (lost.excuse) return lost;
    if (Reason cleaned = WhyCleaned(send, step); cleaned.excuse) return cleaned;
    if (const Event* reset = ResetOver(group, send, step)) {
      return causes_.Blame(*reset, Excuse::kReset);
    }
    Reason earlier = causes_.WhyAnyLost(sent.broker, send);
    if (earlier.excuse && was_behind) return {Excuse::kOffsetBeyondLog, std::move(earlier.text)};
    const Broker& broker = evidence_.history.BrokerOf(sent.broker);
    if (broker.replicas == 1) return lost;
    // A slave may have kept what its master lost, or have been damaged itself. With controllers,
    // slaves truncate.
    if (earlier.excuse && !broker.fails_over)
      return {Excuse::kDivergedSlave, std::move(earlier.text)};
    return FirstExcuse({causes_.WhyDamaged(sent.broker, step), lost});
  }

  Reason WhyUnfinished(uint32_t reader, const Message& message, const Receipt& receipt,
                       Claim claim) const {
    const Reader& who = evidence_.readers[reader];
    if (who.broadcasting && receipt.hand_backs > 0) {
      return {Excuse::kBroadcastDrop, "its listener failed it"};
    }
    // The copy that a commit or a send-back makes waits for no flush.
    const bool copied = receipt.sent_back || message.staged;
    const Name broker = evidence_[message.acked].broker;
    Reason reason = FirstExcuse({WhyPassed(who.group, message.acked, evidence_.end(), claim, false),
                                 copied ? causes_.WhyAnyLost(broker, evidence_.end()) : Reason()});
    if (!reason.excuse) reason.text += R"(; the history does not say "drained": false)";
    return reason;
  }

  Trial& trial_;
  const Evidence& evidence_;
  const Causes& causes_;
  Subscriptions& filters_;
  // By reader and queue.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, Backlog> fetched_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, Backlog> committed_;
};

}  // namespace

void CheckLoss(Trial& trial) {
  LossCheck check(trial);
  for (Step step = 0; step < trial.evidence.end(); ++step) check.Take(step);
  for (const auto& [send, noticed] : trial.displaced) check.TakeDisplaced(send, noticed);
  if (!trial.evidence.history.drained) return;
  for (const Message& message : trial.evidence.messages) check.TakeDrained(message);
}

}  // namespace hotfire::model::observed
