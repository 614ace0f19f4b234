// monotonic-commits: follows the offset that a master holds for a group, through the commits that
// it takes and the answers that it gives.
#include <absl/container/btree_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

// A commit that a broker took or, with no commit, the answer that began a tenure.
struct Turn {
  uint64_t order;
  const Tenure* tenure;
  const Commit* commit;
};

// An offset that the master took. It has no commit if it came from an operator.
struct Held {
  int64_t offset;
  Duration since;
  const Tenure* tenure;
  const Commit* commit;
};

class OffsetTrail {
 public:
  OffsetTrail(const Evidence& evidence, const Succession& succession, Findings& findings)
      : evidence_(evidence),
        history_(evidence.history),
        findings_(findings),
        group_(succession.front()->group),
        queue_(succession.front()->queue),
        shard_(history_.queues[queue_].shard) {}

  void Follow(const Turn& turn) {
    if (turn.commit == nullptr) return OnAnswer(*turn.tenure);
    if (history_.shards[shard_].has_controller) ever_taken_.insert(turn.commit->offset);
    if (turn.commit->broker == MasterAt(turn.commit->read)) return OnCommit(turn);
    taken_by_slaves_.push_back(turn.commit->offset);
    last_stray_ = turn;
  }

  std::vector<Rewind> TakeRewinds() { return std::move(rewinds_); }

 private:
  const Contract& contract() const { return history_.MasterOf(queue_).contract; }
  NodeId MasterAt(Duration at) const { return evidence_.timeline.MasterAt(shard_, at); }
  int64_t current() const { return held_.empty() ? 0 : held_.back().offset; }

  void Rewound(uint64_t turn, Duration at, int64_t to, Reason reason) {
    findings_.Add(Invariant::kMonotonicCommits, {kNone, queue_, group_, at}, reason, [&] {
      return fmt::format("at {} the offset of {} for {} went from {} to {}", Time(at),
                         history_.groups[group_].name, NameOfQueue(history_, queue_), current(),
                         to);
    });
    rewinds_.push_back({turn, current(), to, std::move(reason)});
  }

  void OnCommit(const Turn& turn) {
    const Commit& commit = *turn.commit;
    if (commit.offset < current()) Rewound(turn.order, commit.read, commit.offset, WhyLower(turn));
    if (commit.offset != current() && IsPastEnd(commit)) {
      Reason reason = evidence_.copies.WhyLostAt(queue_, commit.offset - 1);
      if (reason.excuse) reason.excuse = Excuse::kOffsetBeyondLog;
      findings_.Add(Invariant::kMonotonicCommits, {kNone, queue_, group_, commit.read}, reason,
                    [&] {
                      return fmt::format("at {} {} committed {}, past the end of {}",
                                         Time(commit.read), history_.nodes[turn.tenure->member],
                                         commit.offset, NameOfQueue(history_, queue_));
                    });
    }
    held_.push_back({commit.offset, commit.read, turn.tenure, &commit});
  }

  bool IsPastEnd(const Commit& commit) const {
    const std::vector<const Copy*>& appends = evidence_.copies.AppendsTo(queue_);
    auto after = std::ranges::upper_bound(appends, commit.read, {}, &Copy::at);
    // What another master wrote and this one never had does not count.
    while (after != appends.begin() && after[-1]->node != commit.broker && after[-1]->cut) --after;
    if (commit.offset <= (after == appends.begin() ? 0 : after[-1]->offset + 1)) return false;
    if (!history_.shards[shard_].has_controller) return true;
    // Or this one may have written a branch that it has since given up for a longer one.
    const Copy* last = evidence_.copies.At(queue_, commit.offset - 1);
    while (last != nullptr && (last->at > commit.read || last->cut)) last = last->same_offset();
    return last == nullptr;
  }

  Reason WhyLower(const Turn& turn) const {
    const auto& [order, tenure, commit] = turn;
    const Held& last = held_.back();
    if (tenure->moved_to == commit->offset) {
      if (Reason moved = evidence_.WhyMovedBack(*tenure); moved.excuse) return moved;
    }
    const bool own = commit->offset < tenure->start ||
                     (tenure == last.tenure && (last.commit == nullptr || commit > last.commit));
    if (own || tenure->moved_to == commit->offset) {
      Reason reset = evidence_.WhyReset(group_, queue_, commit->offset, commit->sent);
      if (reset.excuse) return reset;
    }
    if (own) {
      return {std::nullopt, history_.nodes[tenure->member] + " went back on its own offset"};
    }
    if (tenure == last.tenure) {
      if (!evidence_.timeline.IsUnsettled(commit->read)) return {};
      return {Excuse::kStaleOwner, "a commit was overtaken while its connection was replaced"};
    }
    if (tenure->turn < last.tenure->turn)
      return evidence_.WhyBothHeld(*tenure, *last.tenure, commit->sent);
    if (tenure->broker != MasterAt(tenure->answered)) return evidence_.WhyAskedSlave(*tenure);
    return evidence_.WhyBothHeld(*last.tenure, *tenure,
                                 last.commit != nullptr ? last.commit->sent : last.since);
  }

  void OnAnswer(const Tenure& tenure) {
    const int64_t answer = tenure.answer.value_or(0);
    if (tenure.broker != MasterAt(tenure.answered)) {
      if (answer < current()) Rewound(tenure.turn, tenure.answered, answer, WhyStale(tenure));
      return;
    }
    if (answer == current()) return;
    if (OnHandover(tenure) || OnStray(tenure)) return;
    // The master is back at an earlier commit, so each since then must have been lost.
    size_t kept = held_.size();
    Reason reason;
    for (; kept > 0 && held_[kept - 1].offset != answer; --kept) {
      reason = WhyForgotten(held_[kept - 1], tenure.answered);
      if (!reason.excuse) break;
    }
    if (kept == 0 && answer != 0) reason = {std::nullopt, "no member had committed that"};
    const bool imposed = !reason.excuse;
    reason = FirstExcuse(
        [&] { return reason; },
        [&] { return evidence_.WhyReset(group_, queue_, answer, tenure.answered); },
        [&] {
          return evidence_.WhyShrunk(queue_, held_.empty() ? tenure.answered : held_.back().since);
        });
    if (answer < current() || !reason.excuse) Rewound(tenure.turn, tenure.answered, answer, reason);
    if (imposed) return held_.push_back({answer, tenure.answered, &tenure, nullptr});
    held_.resize(kept);
  }

  // A new master has what it last copied or took as a slave, or saved in an earlier life.
  bool OnHandover(const Tenure& tenure) {
    const int64_t answer = tenure.answer.value_or(0);
    if (answer != 0 && !ever_taken_.contains(answer)) return false;
    auto passed = held_.end();
    while (passed != held_.begin() && passed[-1].offset > answer) --passed;
    Reason reason;
    if (passed != held_.end()) {
      reason = evidence_.WhyNotHandedOver(shard_, passed->since, tenure.answered, {});
      if (!reason.excuse) reason = WhyEachWasLost({passed, held_.end()}, tenure);
      if (!reason.excuse) return false;
    } else if (evidence_.timeline.FailoverIn(shard_, {}, tenure.answered) == nullptr) {
      return false;
    }
    // What it has taken since it took over is its own to keep.
    for (; passed != held_.end(); ++passed) {
      if (evidence_.timeline.FailoverIn(shard_, passed->since, tenure.answered) == nullptr &&
          !WhyForgotten(*passed, tenure.answered).excuse) {
        return false;
      }
    }
    if (answer < current()) Rewound(tenure.turn, tenure.answered, answer, reason);
    held_.push_back({answer, tenure.answered, &tenure, nullptr});
    return true;
  }

  // A member that took a lower commit while it was out of office comes back with that.
  bool OnStray(const Tenure& tenure) {
    const Commit* commit = last_stray_.commit;
    if (commit == nullptr || commit->broker != tenure.broker || commit->offset != tenure.answer ||
        commit->offset >= current() || commit->read < held_.back().since)
      return false;
    Reason reason = WhyLower(last_stray_);
    if (!reason.excuse) return false;
    Rewound(tenure.turn, tenure.answered, commit->offset, std::move(reason));
    held_.push_back({commit->offset, tenure.answered, last_stray_.tenure, commit});
    return true;
  }

  // Whether a master took over, and may have lost each commit that it has taken since.
  bool LostItsTerm(Duration by) const {
    for (const Held& held : std::views::reverse(held_)) {
      if (evidence_.timeline.FailoverIn(shard_, held.since, by) != nullptr) return true;
      if (!WhyForgotten(held, by).excuse) break;
    }
    return false;
  }

  // A crash took some commits and a failover the rest, or the crash brought back one that the
  // member had taken or copied before it took over.
  Reason WhyEachWasLost(std::span<const Held> commits, const Tenure& tenure) const {
    if (std::ranges::count(taken_by_slaves_, tenure.answer.value_or(0)) == 0 &&
        !LostItsTerm(tenure.answered)) {
      return {};
    }
    Reason reason;
    for (const Held& held : commits) {
      reason = FirstExcuse(
          [&] { return WhyForgotten(held, tenure.answered); },
          [&] { return evidence_.WhyNotHandedOver(shard_, held.since, tenure.answered, {}); });
      if (!reason.excuse) break;
    }
    return reason;
  }

  // Whether a send had created the topic too late for this master, which had stored none there
  // since.
  bool LackedTopic(NodeId master, Duration at) const {
    const Queue& queue = history_.queues[queue_];
    const std::vector<const Copy*>& appends = evidence_.copies.AppendsTo(queue_);
    if (!queue.on_demand || queue.role != Queue::Role::kPlain || appends.empty()) return false;
    // What a master releases from a wait creates no topic.
    const auto is_its_own = [&](const Copy* copy) {
      return copy->node == master && copy->at <= at &&
             (copy->message == kNone || !history_.sends[copy->message].is_staged()) &&
             evidence_.timeline.FailoverIn(shard_, copy->at, at) == nullptr;
    };
    const auto took_send = [&](const Copy& copy) {
      return copy.node == master && copy.at <= at && copy.acked &&
             history_.sends[copy.message].topic == queue.owner &&
             evidence_.timeline.FailoverIn(shard_, copy.at, at) == nullptr;
    };
    const Duration created =
        std::min(appends.front()->at, evidence_.FirstSendTo(shard_, queue.owner));
    return std::ranges::none_of(appends, is_its_own) &&
           std::ranges::none_of(history_.appends, took_send) &&
           evidence_.WhyNotHandedOver(shard_, created, at, {}).excuse;
  }

  // Whether a send had created the topic, and none has since the master lost its disk.
  bool LostTopicWithDisk(NodeId master, Duration at) const {
    const Queue& queue = history_.queues[queue_];
    if (!queue.on_demand || queue.role != Queue::Role::kPlain) return false;
    return std::ranges::any_of(evidence_.timeline.DamageTo(master), [&](const Damage* damage) {
      return damage->kind == Damage::Kind::kWipe && damage->at <= at &&
             evidence_.FirstSendTo(shard_, queue.owner, damage->at) > at;
    });
  }

  Reason WhyForgotten(const Held& held, Duration by) const {
    const NodeId holder = MasterAt(held.since);
    const Timeline& timeline = evidence_.timeline;
    const std::string& master = history_.nodes[holder];
    // A commit is one-way, and so is dropped unseen until the topic exists again. A member that
    // has lost its disk follows the next master, whose offsets replace its own.
    const bool is_void = (history_.queues[queue_].on_demand && timeline.IsUnsettled(held.since)) ||
                         LostTopicWithDisk(holder, held.since) ||
                         timeline.WasWipedInOffice(shard_, held.since);
    if (const Damage* wipe = timeline.FirstWipe(holder, is_void ? Duration(0) : held.since, by)) {
      return {Excuse::kWipedDisk, fmt::format("{} lost its disk at {}", master, Time(wipe->at))};
    }
    if (LackedTopic(holder, held.since)) {
      return {Excuse::kUnsyncedTopic,
              master + " was elected without the topic, and so dropped the commit"};
    }
    const Disturbance* down = timeline.FirstDown(holder, held.since, by);
    if (down == nullptr) return {std::nullopt, master + " ran throughout"};
    const std::string fact =
        fmt::format("{} went down at {}, {} after it took offset {}", master, Time(down->from),
                    Time(down->from - held.since), held.offset);
    if (down->kind == Disturbance::Kind::kStopped) return {std::nullopt, fact + ", but cleanly"};
    if (timeline.HadTimeToSave(holder, held.since, down->from, contract().save_offsets)) {
      return {std::nullopt, fact + ", by when it was due to be saved"};
    }
    return {Excuse::kUnsavedOffsets, fact};
  }

  Reason WhyStale(const Tenure& tenure) const {
    const int64_t answer = tenure.answer.value_or(0);
    Reason asked = evidence_.WhyAskedSlave(tenure);
    if (!asked.excuse) return asked;
    auto passed = held_.end();
    while (passed != held_.begin() && passed[-1].offset > answer) --passed;
    // It is behind for too long only if it had a whole quiet interval to catch up, and kept that.
    const Duration due = passed->since + contract().copy_offsets;
    const bool had_time = due < tenure.answered && !evidence_.timeline.IsUnsettled(due) &&
                          !evidence_.timeline.FirstDown(tenure.broker, due, tenure.answered);
    if (had_time && std::ranges::count(taken_by_slaves_, answer) == 0) {
      // It has whatever its master has come back with, or was reset to.
      return FirstExcuse(
          [&] {
            return Reason{std::nullopt,
                          asked.text + ", with an offset that it was due to have replaced"};
          },
          [&] { return WhyForgotten(*passed, tenure.answered); },
          [&] { return evidence_.WhyReset(group_, queue_, answer, tenure.answered); });
    }
    return asked;
  }

  const Evidence& evidence_;
  const History& history_;
  Findings& findings_;
  uint32_t group_;
  QueueId queue_;
  uint32_t shard_;
  std::vector<Held> held_;  // The master's commits, less those that it is known to have lost.
  std::vector<int64_t> taken_by_slaves_;
  Turn last_stray_{};                    // The latest of those.
  absl::btree_set<int64_t> ever_taken_;  // In controller mode.
  std::vector<Rewind> rewinds_;
};

}  // namespace

Rewinds CheckMonotonicCommits(const Evidence& evidence, Findings& findings) {
  Rewinds rewinds;
  std::vector<Turn> turns;
  for (const auto& [key, succession] : evidence.successions) {
    const Group& group = evidence.history.groups[key.first];
    if (group.broadcasting || group.pops) continue;
    turns.clear();
    for (const Tenure* tenure : succession) {
      turns.push_back({tenure->turn, tenure, nullptr});
      for (const Commit& commit : tenure->commits) {
        if (commit.read != kForever) turns.push_back({commit.turn, tenure, &commit});
      }
    }
    if (!std::ranges::is_sorted(turns, {}, &Turn::order))
      std::ranges::sort(turns, {}, &Turn::order);
    OffsetTrail trail(evidence, succession, findings);
    for (const Turn& turn : turns) trail.Follow(turn);
    rewinds[key] = trail.TakeRewinds();
  }
  return rewinds;
}

}  // namespace hotfire::model
