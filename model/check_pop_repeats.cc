// A simple consumer's group: why a message came again. Each copy is popped once, and each lease
// that runs out without an ack makes one retry. Anything more needs a fault, and each duplicate
// needs a fork of its own: an event after which the message was on its way twice.
#include <fmt/core.h>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

using namespace std::chrono_literals;
using Role = Queue::Role;

// A broker's times are whole milliseconds, and two reads of its clock may differ by one.
constexpr Duration kRounding = 5ms;

bool AreAlike(const Copy& one, const Copy& other) {
  return one.shard == other.shard && one.retries == other.retries;
}

// The story of one message in one group.
class Repeats {
 public:
  Repeats(const Evidence& evidence, Findings& findings, uint32_t group, MessageId message)
      : evidence_(evidence),
        history_(evidence.history),
        timeline_(evidence.timeline),
        copies_(evidence.copies),
        findings_(findings),
        group_(group),
        message_(message),
        leases_(evidence.leases.Of(group, message)) {}

  void Check(std::span<const std::pair<Duration, const Tenure*>> successes) {
    size_t stored = 0;
    for (const Copy* copy = copies_.Of(message_); copy != nullptr; copy = copy->same_message()) {
      const Role role = evidence_.QueueOf(*copy).role;
      if (role == Role::kRetry && copy->group == group_) retries_.push_back(copy);
      if (role == Role::kPlain && ++stored > 1 && successes.size() > 1) {
        forks_.push_back(forks_.empty() ? WhyStoredAgain(evidence_, message_) : forks_.front());
      }
    }
    for (size_t index = 0; index < leases_.size(); ++index) CheckLease(index);
    std::ranges::reverse(retries_);
    for (const Copy* retry : retries_) CheckRetry(*retry);
    const auto unexcused =
        std::ranges::find_if(forks_, [](const Reason& fork) { return !fork.excuse; });
    for (size_t index = 1; index < successes.size(); ++index) {
      const auto [at, tenure] = successes[index];
      Reason reason = index <= forks_.size() ? forks_[index - 1] : Reason();
      if (unexcused != forks_.end()) reason = *unexcused;
      Add(Invariant::kNoDuplicates, tenure->queue, at, reason, [&] {
        return fmt::format("{} consumed {} at {}, and {} again at {}",
                           history_.nodes[successes[index - 1].second->member],
                           NameOfMessage(history_, message_), Time(successes[index - 1].first),
                           history_.nodes[tenure->member], Time(at));
      });
    }
  }

 private:
  // Damage can make a checkpoint, an ack or a retry say anything.
  Reason OrDamage(Reason reason, QueueId queue, Duration at) const {
    return FirstExcuse([&] { return reason; },
                       [&] { return copies_.WhyMiscopied(history_.queues[queue].shard, at); });
  }

  template <typename Describe>
  void Add(Invariant invariant, QueueId queue, Duration at, const Reason& reason,
           Describe describe) {
    findings_.Add(invariant, {message_, queue, group_, at}, OrDamage(reason, queue, at), describe);
  }

  void CheckLease(size_t index) {
    const Lease& lease = *leases_[index];
    if (lease.renews) {
      // The receipt names only an offset, where this message may have taken another's place.
      if (lease.origin == nullptr || lease.origin->copy != lease.copy) {
        forks_.push_back(copies_.WhyLostAt(lease.claim.queue, lease.offset));
      }
      return;
    }
    while (index-- > 0) {
      const Lease& earlier = *leases_[index];
      if (earlier.renews || earlier.copy != lease.copy) continue;
      const QueueId queue = lease.claim.queue;
      forks_.push_back(OrDamage(WhyPoppedAgain(earlier, lease), queue, lease.seen));
      const bool hidden = lease.seen < earlier.soonest_end() && lease.seen < earlier.ack_read;
      Add(hidden ? Invariant::kNotEarly : Invariant::kMonotonicCommits, queue, lease.seen,
          forks_.back(), [&] {
            return fmt::format("{} popped offset {} of {} at {}, and again at {}{}",
                               history_.groups[group_].name, lease.offset,
                               NameOfQueue(history_, queue), Time(earlier.seen), Time(lease.seen),
                               hidden ? ", while it was invisible" : "");
          });
      return;
    }
  }

  Duration PutWaitOf(const Lease& lease) const {
    return history_.MasterOf(lease.claim.queue).contract.put_wait;
  }

  // The group's offset passes a message once the checkpoints of all up to it are stored.
  Duration PassedAt(const Lease& lease) const {
    const Leases::List& pops = evidence_.leases.In(group_, lease.claim.queue);
    Duration passed = lease.seen;
    auto pop = std::ranges::upper_bound(pops, lease.seen + PutWaitOf(lease), {}, &Lease::seen);
    for (; pop != pops.begin(); --pop) {
      const Lease& other = *pop[-1];
      if (other.broker != lease.broker || other.offset > lease.offset) continue;
      if (timeline_.FirstDown(lease.broker, other.seen, lease.seen) != nullptr) break;
      passed = std::max(passed, other.checkpoints.empty() ? kForever : other.checkpoints[0]->at);
    }
    return passed;
  }

  // A pop that a broker never answered or stored leaves no lease, but it too holds the offset back.
  bool HasGapBefore(const Lease& earlier, const Lease& later) const {
    const Leases::List& pops = evidence_.leases.In(group_, later.claim.queue);
    const auto end = std::ranges::upper_bound(pops, later.seen, {}, &Lease::seen);
    const auto begin = std::ranges::upper_bound(pops, earlier.seen, {}, &Lease::seen);
    return begin < end &&
           std::any_of(
               begin, end,
               [&](const Lease* pop) {
                 const auto is_older = [&](const Lease* other) {
                   return other->copy == pop->copy && other->seen < pop->seen;
                 };
                 return pop->offset < earlier.offset && pop->copy != nullptr &&
                        std::ranges::none_of(evidence_.leases.Of(group_, pop->copy->message),
                                             is_older);
               });
  }

  Reason WhyPoppedAgain(const Lease& earlier, const Lease& later) const {
    const QueueId queue = later.claim.queue;
    if (!history_.resets.empty()) {
      for (const Lease* pop : evidence_.leases.In(group_, queue)) {
        if (pop->seen < earlier.seen || pop == &earlier) continue;
        // With no checkpoint, an earlier pop shows only in its reply, which may be the slower one.
        if (pop->seen > later.seen && (pop->seen > later.seen + PutWaitOf(*pop) ||
                                       pop->claim.pop_time > later.claim.pop_time))
          continue;
        Reason reset = WhyPoppedFrom(evidence_, pop->claim, pop->seen);
        if (reset.excuse && pop->claim.start <= later.offset) return reset;
      }
    }
    const auto why = [&](Duration passed) {
      return WhyForgotten(history_.queues[queue].shard, {earlier.broker, earlier.seen}, passed,
                          {later.broker, later.seen});
    };
    return FirstExcuse([&] { return why(PassedAt(earlier)); },
                       [&] { return HasGapBefore(earlier, later) ? why(kForever) : Reason(); });
  }

  struct Deed {
    NodeId broker;
    Duration at;
  };

  // Why a master did again what one had done. From `noted` on, that was among the offsets.
  Reason WhyForgotten(uint32_t shard, Deed first, Duration noted, Deed second) const {
    const Replica& master = history_.shards[shard].On(first.broker);
    const std::string& name = history_.nodes[first.broker];
    for (const Deed deed : {first, second}) {
      if (timeline_.MasterAt(shard, deed.at) == deed.broker) continue;
      return {Excuse::kUnsyncedOffsets, fmt::format("at {} {} did not know that it was deposed",
                                                    Time(deed.at), history_.nodes[deed.broker])};
    }
    noted = std::min(noted, second.at);
    Reason handover = evidence_.WhyNotHandedOver(shard, first.at, second.at,
                                                 noted - first.at + master.contract.put_wait);
    const Disturbance* down = timeline_.FirstDown(first.broker, first.at, second.at);
    if (handover.excuse || down == nullptr) return handover;
    const std::string fact = fmt::format("{} went down at {}, {} after the first time", name,
                                         Time(down->from), Time(down->from - first.at));
    const bool crashed = down->kind == Disturbance::Kind::kCrashed;
    if (!crashed && noted < down->from) return {std::nullopt, fact + ", but cleanly"};
    if (timeline_.LongestQuiet(first.broker, noted, down->from) >
        master.contract.save_offsets + master.contract.put_wait) {
      return {std::nullopt, fact + ", by when its offsets were due to be saved"};
    }
    return {Excuse::kUnsavedOffsets, fact};
  }

  bool RanOut(const Lease& lease, const Copy& retry) const {
    return retry.at >= lease.soonest_end() - kRounding && lease.acked > lease.soonest_end();
  }

  // The timer has a progress of its own to forget, and then releases the checkpoint once more.
  Reason WhyReleasedAgain(const Lease& lease, const Copy& earlier, const Copy& retry) const {
    // The reviver knows a second release for one only until it stops.
    const bool has_stopped = timeline_.FirstDown(earlier.node, earlier.at, retry.at) != nullptr;
    const Duration since =
        has_stopped ? Duration(0) : earlier.at - history_.WriterOf(earlier).contract.revive;
    for (size_t index = 2; index < lease.checkpoints.size(); ++index) {
      const Copy& one = *lease.checkpoints[index - 1];
      const Copy& other = *lease.checkpoints[index];
      if (other.at < since || other.at > retry.at) continue;
      return WhyForgotten(retry.shard, {one.node, one.at}, one.at, {other.node, other.at});
    }
    return {};
  }

  // Why the lease made this retry, although it had made that one.
  Reason WhyRevivedAgain(const Lease& lease, const Copy& earlier, const Copy& retry) const {
    if (earlier.is_lost()) return copies_.WhyLost(earlier);
    // A checkpoint whose other messages the store refuses is not done with.
    const bool stuck =
        evidence_.WasHindered(history_.WriterOf(earlier), earlier.at, earlier.at + kRounding);
    const Duration noted = stuck ? retry.at : earlier.at;
    return FirstExcuse(
        [&] {
          return WhyForgotten(retry.shard, {earlier.node, earlier.at}, noted,
                              {retry.node, retry.at});
        },
        [&] { return WhyReleasedAgain(lease, earlier, retry); });
  }

  // Why the lease made this retry, although it had made one, had an ack or had time left.
  Reason WhyRevivedAnyway(const Lease& lease, const Copy& retry) const {
    const Reason clock = evidence_.WhyMastersClockWrong(retry.shard, retry.at);
    if (retry.at < lease.soonest_end() - kRounding) {
      return clock.excuse ? clock
                          : Reason{std::nullopt, "its time ran until " + Time(lease.soonest_end())};
    }
    if (const auto first = revived_.find(&lease); first != revived_.end())
      return WhyRevivedAgain(lease, *first->second, retry);
    for (const Copy* ack : lease.acks) {
      if (ack->is_lost()) return copies_.WhyLost(*ack);
      if (ack->cleaned != nullptr && ack->cleaned->at <= retry.at) {
        return evidence_.WhyRemoved(*ack->cleaned);
      }
      // The retry is of a log that parted from the ack's, and was given up.
      if (retry.cut != nullptr && ack->log_offset >= retry.cut->begin)
        return copies_.WhyLost(retry);
      if (!history_.shards[ack->shard].has_controller) continue;
      if (Reason passed = WhyPassedInLostLog(evidence_, *ack); passed.excuse) return passed;
    }
    if (!lease.acks.empty() && lease.acks[0]->at < lease.checkpoints[0]->at) {
      return {Excuse::kInvisibleTimeout, "the store took its checkpoint only after its ack"};
    }
    return clock.excuse ? clock
                        : Reason{std::nullopt, "it was acknowledged at " + Time(lease.acked)};
  }

  std::vector<const Lease*> CausesOf(const Copy& retry) const {
    std::vector<const Lease*> causes;
    for (const Lease* lease : leases_) {
      if (lease->copy->shard == retry.shard && lease->copy->retries + 1 == retry.retries &&
          !lease->checkpoints.empty() && lease->checkpoints[0]->at <= retry.at) {
        causes.push_back(lease);
      }
    }
    return causes;
  }

  void CheckRetry(const Copy& retry) {
    const std::vector<const Lease*> causes = CausesOf(retry);
    // Nothing shows which of several it came from, so it is put down to one that makes a fork.
    const Lease* cause = nullptr;
    for (const Lease* lease : causes) {
      if (!RanOut(*lease, retry) || revived_.contains(lease)) continue;
      if (cause == nullptr || lease->consumed || lease->has_rival) cause = lease;
    }
    if (cause == nullptr) return CheckStrayRetry(retry, causes);
    revived_[cause] = &retry;
    firsts_.push_back(&retry);
    if (!cause->consumed && !cause->has_rival) return;
    forks_.push_back(
        {Excuse::kInvisibleTimeout,
         fmt::format("its invisible time ran out at {}, and {}", Time(cause->soonest_end()),
                     cause->ack_read == kForever ? "no broker had read an ack"
                                                 : "no ack had been granted")});
  }

  // Why a retry that was taken for a lease's first may have needed no lease of its own.
  Reason WhySpare(const Copy& retry) {
    for (const Lease* lease : CausesOf(retry)) {
      if (!revived_.contains(lease)) {
        Reason reason = WhyRevivedAnyway(*lease, retry);
        if (!reason.excuse) continue;
        revived_[lease] = &retry;
        return reason;
      }
      for (auto earlier = retries_.begin(); *earlier != &retry; ++earlier) {
        if (!AreAlike(**earlier, retry)) continue;
        if (Reason again = WhyRevivedAgain(*lease, **earlier, retry); again.excuse) return again;
      }
    }
    return {};
  }

  // An earlier retry that was put down to this one's lease may itself have been a repeat.
  Reason WhyAnotherWasTheRepeat(const Copy& retry) {
    for (auto first = firsts_.begin(); first != firsts_.end(); ++first) {
      Reason reason = AreAlike(**first, retry) ? WhySpare(**first) : Reason();
      if (!reason.excuse) continue;
      firsts_.erase(first);
      return reason;
    }
    return {};
  }

  // A checkpoint names only an offset, where this message may have taken the popped one's place.
  Reason WhyRevivedForAnother(const Copy& retry) const {
    for (const Copy* copy = retry.same_message(); copy != nullptr; copy = copy->same_message()) {
      const auto is_older = [&](const Lease* pop) {
        return pop->offset == copy->offset && pop->seen < copy->at && !pop->checkpoints.empty();
      };
      if (copy->shard != retry.shard || copy->retries + 1 != retry.retries ||
          copy->same_offset() == nullptr ||
          std::ranges::none_of(evidence_.leases.In(group_, copy->queue), is_older))
        continue;
      if (Reason reused = copies_.WhyLostAt(copy->queue, copy->offset); reused.excuse)
        return reused;
    }
    return {};
  }

  void CheckStrayRetry(const Copy& retry, std::span<const Lease* const> causes) {
    Reason reason{std::nullopt, "no pop had taken it"};
    bool early = !causes.empty();
    const Lease* cause = nullptr;
    for (const Lease* lease : causes) {
      const bool has_time = retry.at < lease->soonest_end() - kRounding;
      early &= has_time;
      if (reason.excuse) continue;
      reason = WhyRevivedAnyway(*lease, retry);
      if (reason.excuse || !has_time) cause = lease;
    }
    if (!reason.excuse && !early && cause != nullptr) {
      if (Reason swapped = WhyAnotherWasTheRepeat(retry); swapped.excuse) reason = swapped;
    }
    if (cause != nullptr) revived_[cause] = &retry;
    reason = FirstExcuse([&] { return reason; }, [&] { return WhyRevivedForAnother(retry); });
    forks_.push_back(OrDamage(reason, retry.queue, retry.at));
    Add(early ? Invariant::kNotEarly : Invariant::kBoundedRetries, retry.queue, retry.at, reason,
        [&] {
          return fmt::format("at {} {} went to {}, {}", Time(retry.at),
                             NameOfMessage(history_, message_), NameOfQueue(history_, retry.queue),
                             early ? "while it was invisible" : "with no lease that called for it");
        });
  }

  const Evidence& evidence_;
  const History& history_;
  const Timeline& timeline_;
  const Copies& copies_;
  Findings& findings_;
  uint32_t group_;
  MessageId message_;
  const Leases::List& leases_;
  std::vector<Reason> forks_;
  std::vector<const Copy*> retries_;
  std::vector<const Copy*> firsts_;  // The retries that were each taken for a lease's first.
  absl::flat_hash_map<const Lease*, const Copy*> revived_;  // The latest retry of each.
};

}  // namespace

void CheckPopRepeats(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  if (std::ranges::none_of(history.groups, &Group::pops)) return;
  // Of each message that the group had to do with, by group and message.
  absl::btree_map<std::pair<uint32_t, MessageId>, std::vector<std::pair<Duration, const Tenure*>>>
      successes;
  for (const auto& [key, leases] : evidence.leases.by_message()) successes[key];
  for (const Copy& copy : evidence.copies.all()) {
    if (copy.group == kNone || copy.message == kNone || !history.groups[copy.group].pops) continue;
    successes[{copy.group, copy.message}];
  }
  for (const Handout& handout : history.handouts) {
    const Tenure& tenure = history.tenures[handout.tenure];
    for (const Finish& finish : tenure.finishes) {
      const MessageId message = tenure.deliveries[finish.delivery].message;
      if (finish.failed || message == kNone) continue;
      successes[{tenure.group, message}].emplace_back(finish.at, &tenure);
    }
  }
  for (auto& [key, times] : successes) {
    std::ranges::sort(times);
    Repeats(evidence, findings, key.first, key.second).Check(times);
  }
}

}  // namespace hotfire::model
