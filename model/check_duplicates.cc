// no-duplicates: each further success needs a second copy, a rewound offset or a handover.
#include <absl/container/btree_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

struct Success {
  MessageId message;
  Duration at;
  const Tenure* tenure;
  const Delivery* delivery;
  const std::vector<Rewind>* rewinds;
};

class Duplicates {
 public:
  explicit Duplicates(const Evidence& evidence) : evidence_(evidence), history_(evidence.history) {}

  // `earlier` are the message's successes before `repeat`.
  Reason Why(std::span<const Success> earlier, const Success& repeat) {
    const Copy* copy = CopyOf(repeat);
    const Success* same = nullptr;
    for (const Success& success : earlier) {
      const Copy* other = CopyOf(success);
      if (copy == nullptr || other == nullptr) {
        const Success& odd = copy == nullptr ? repeat : success;
        return evidence_.copies.WhyMisfiled(odd.message, odd.tenure->queue, odd.delivery->offset);
      }
      if (other != copy) continue;
      if (success.tenure == repeat.tenure) {
        return {std::nullopt, "one member consumed it twice while it held the queue"};
      }
      same = &success;
    }
    if (same == nullptr) return WhyTwoCopies(repeat.message);
    const bool in_order = same->tenure->turn < repeat.tenure->turn;
    return in_order ? WhyReadAgain(*same, repeat) : WhyReadAgain(repeat, *same);
  }

 private:
  const Copy* CopyOf(const Success& success) const {
    const Delivery& delivery = *success.delivery;
    return evidence_.copies.Find(success.message, success.tenure->queue, delivery.offset,
                                 delivery.at);
  }

  Reason WhyTwoCopies(MessageId message) const {
    const Send& send = history_.sends[message];
    int copies = 0;
    for (const Copy* copy = evidence_.copies.Of(message); copy; copy = copy->same_message) ++copies;
    const std::string fact = fmt::format("it was sent {} of at most {} times, and stored {} times",
                                         send.attempts, send.attempts_allowed, copies);
    if (copies > send.attempts - send.rejections || send.attempts > send.attempts_allowed) {
      return {std::nullopt, fact};
    }
    return {Excuse::kSendRetry, fact};
  }

  Reason WhyReadAgain(const Success& older, const Success& newer) {
    const Tenure& successor = *newer.tenure;
    const int64_t offset = newer.delivery->offset;
    if (offset < successor.start) {
      return {std::nullopt, fmt::format("{} was told to start at {}",
                                        history_.nodes[successor.member], successor.start)};
    }
    if (older.delivery->at > successor.answered) {
      return evidence_.WhyBothHeld(*older.tenure, successor, older.delivery->at);
    }
    for (auto rewind = newer.rewinds->rbegin(); rewind != newer.rewinds->rend(); ++rewind) {
      if (rewind->turn <= older.tenure->turn) break;
      if (rewind->turn <= successor.turn && rewind->to <= offset && offset < rewind->from) {
        return rewind->reason;
      }
    }
    return WhyNotCommitted(*older.tenure, offset, successor);
  }

  Reason WhyNotCommitted(const Tenure& tenure, int64_t offset, const Tenure& successor) {
    const std::string& member = history_.nodes[tenure.member];
    const auto covering = std::ranges::find_if(
        tenure.commits, [&](const Commit& sent) { return sent.offset > offset; });
    if (covering != tenure.commits.end() && covering->broker != successor.broker) {
      return {Excuse::kUnsyncedOffsets,
              fmt::format("{} committed it to {}, and {} asked {}", member,
                          history_.nodes[covering->broker], history_.nodes[successor.member],
                          history_.nodes[successor.broker])};
    }
    const auto [known, added] = frontiers_.try_emplace(tenure.turn);
    if (added) known->second = Frontiers(tenure);
    const size_t passed = std::ranges::upper_bound(known->second, offset) - known->second.begin();
    if (passed < tenure.finishes.size() && covering != tenure.commits.begin()) {
      const Duration finished = tenure.finishes[passed].at;
      const Duration idle =
          evidence_.timeline.LongestQuiet(tenure.member, finished, covering[-1].sent);
      if (idle > history_.groups[tenure.group].commit) {
        return {std::nullopt, fmt::format("{} finished it at {}, and at {} had not committed it",
                                          member, Time(finished), Time(covering[-1].sent))};
      }
    }
    return {Excuse::kRebalance,
            fmt::format("{} took the queue at {}, before a commit from {} had covered it",
                        history_.nodes[successor.member], Time(successor.answered), member)};
  }

  const Evidence& evidence_;
  const History& history_;
  absl::btree_map<uint64_t, std::vector<int64_t>> frontiers_;  // By the tenure's turn.
};

// The successes, in one group's successions [first, last), of the messages that had several.
std::vector<Success> Repeats(const std::vector<Succession>& successions, size_t first, size_t last,
                             const std::vector<std::vector<Rewind>>& rewinds,
                             std::vector<uint32_t>& tally) {
  std::vector<Success> all;
  for (size_t index = first; index < last; ++index) {
    for (const Tenure* tenure : successions[index]) {
      for (const Finish& finish : tenure->finishes) {
        const Delivery& delivery = tenure->deliveries[finish.delivery];
        if (delivery.message == kNone) continue;
        all.push_back({delivery.message, finish.at, tenure, &delivery, &rewinds[index]});
        ++tally[delivery.message];
      }
    }
  }
  std::vector<Success> repeats;
  std::ranges::copy_if(all, std::back_inserter(repeats),
                       [&](const Success& success) { return tally[success.message] > 1; });
  for (const Success& success : all) tally[success.message] = 0;
  std::ranges::sort(repeats, {}, [](const Success& success) {
    return std::tuple(success.message, success.at, success.tenure->turn, success.delivery->offset);
  });
  return repeats;
}

}  // namespace

void CheckNoDuplicates(const Evidence& evidence, const std::vector<Succession>& successions,
                       const std::vector<std::vector<Rewind>>& rewinds, Findings& findings) {
  const History& history = evidence.history;
  Duplicates duplicates(evidence);
  std::vector<uint32_t> tally(history.sends.size());
  for (size_t first = 0, last = 0; first < successions.size(); first = last) {
    const uint32_t group = successions[first].front()->group;
    while (last < successions.size() && successions[last].front()->group == group) ++last;
    const std::vector<Success> repeats = Repeats(successions, first, last, rewinds, tally);
    for (size_t begin = 0, index = 1; index < repeats.size(); ++index) {
      const Success& repeat = repeats[index];
      if (repeat.message != repeats[begin].message) begin = index;
      if (begin == index) continue;
      const Reason reason = duplicates.Why({&repeats[begin], index - begin}, repeat);
      findings.Add(Invariant::kNoDuplicates, reason, [&] {
        const Success& before = repeats[index - 1];
        return fmt::format("{} consumed {} at {}, and {} again at {}",
                           history.nodes[before.tenure->member],
                           NameOfMessage(history, repeat.message), Time(before.at),
                           history.nodes[repeat.tenure->member], Time(repeat.at));
      });
    }
  }
}

}  // namespace hotfire::model
