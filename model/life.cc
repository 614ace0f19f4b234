#include "hotfire/model/life.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

namespace hotfire::model {
namespace {

using Kind = Episode::Kind;
using Role = Queue::Role;

std::string PlaceOf(const History& history, QueueId queue, int64_t offset) {
  return fmt::format("offset {} of {}/{}", offset, history.queues[queue].topic,
                     history.queues[queue].number);
}

std::string DescribeStorage(const History& history, const Copy& copy, bool again) {
  const std::string place = PlaceOf(history, copy.queue, copy.offset);
  switch (history.queues[copy.queue].role) {
    case Role::kRetry:
      return fmt::format("stores retry {} of it at {}", copy.retries, place);
    case Role::kSchedule:
    case Role::kTimer:
      return copy.group == kNone ? "stores it, to wait out its delay"
                                 : fmt::format("takes it back, to wait for retry {}", copy.retries);
    case Role::kHalf:
      return again ? "stores its half again" : "stores it as a half, which no consumer sees";
    case Role::kDeadLetter:
      return "makes it a dead letter, at " + place;
    case Role::kAbandoned:
      return "gives its transaction up";
    default:
      return fmt::format("stores it{} at {}", again ? " again," : "", place);
  }
}

// Keeps each cause pointing at the same episode.
std::vector<Episode> InOrderOfTime(std::vector<Episode> episodes) {
  if (std::ranges::is_sorted(episodes, {}, &Episode::at)) return episodes;
  std::vector<size_t> order(episodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t index) { return std::pair(episodes[index].at, index); });
  std::vector<size_t> places(order.size());
  for (size_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  std::vector<Episode> sorted;
  sorted.reserve(episodes.size());
  for (const size_t index : order) {
    std::optional<size_t>& cause = episodes[index].cause;
    if (cause)
      cause = places[*cause] < sorted.size() ? std::optional(places[*cause]) : std::nullopt;
    sorted.push_back(std::move(episodes[index]));
  }
  return sorted;
}

}  // namespace

std::string ToString(const Episode& episode) {
  const int64_t millis = sim::ToMillis(episode.at);
  return fmt::format("{}.{:03}s {}", millis / 1000, millis % 1000, episode.text);
}

// Tells one message's life.
class Lives::Teller {
 public:
  Teller(const Lives& lives, MessageId message, uint32_t group)
      : lives_(lives),
        evidence_(lives.evidence_),
        history_(evidence_.history),
        message_(message),
        group_(group),
        send_(history_.sends[message]),
        calls_(std::ranges::equal_range(lives.calls_, message, {}, &Call::message)) {}

  std::vector<Episode> Tell() && {
    constexpr size_t kUsualEpisodes = 8;
    episodes_.reserve(kUsualEpisodes);
    const size_t sent = TellSend();
    std::vector<const Copy*> copies;
    for (const Copy* copy = evidence_.copies.Of(message_); copy; copy = copy->same_message()) {
      if (copy->group == kNone || Concerns(copy->group)) copies.push_back(copy);
    }
    std::ranges::reverse(copies);
    const Copy* const acked = evidence_.copies.Acked(message_);
    size_t before_ack = sent;
    const Copy* published = nullptr;
    size_t published_fate = sent;
    for (const Copy* copy : copies) {
      const bool again =
          copy->same_message() && evidence_.QueueOf(*copy->same_message()).role == RoleOf(*copy);
      const size_t stored =
          Add(copy->at, copy->node, Kind::kPlain, sent, DescribeStorage(history_, *copy, again));
      stored_.emplace_back(copy, stored);
      if (copy == acked) before_ack = stored;
      // Copies that go together are told of once.
      const bool shares_fate = std::ranges::any_of(copies, [&](const Copy* later) {
        return later > copy && later->cut == copy->cut && later->cleaned == copy->cleaned;
      });
      TellReplications(*copy, stored);
      const size_t fate = shares_fate && !copy->is_retained() ? stored : TellFate(*copy, stored);
      if (RoleOf(*copy) != Role::kPlain) continue;
      published = copy;
      published_fate = fate;
    }
    if (send_.queue != kNone) {
      Add(send_.acked, send_.producer, Kind::kPlain, before_ack,
          "is told SEND_OK: it is acknowledged");
    }
    TellCalls();
    if (published != nullptr && send_.queue != kNone && lives_.drained_) {
      for (uint32_t group = 0; group < history_.groups.size(); ++group) {
        if (Concerns(group)) TellGap(group, *published, published_fate);
      }
    }
    return InOrderOfTime(std::move(episodes_));
  }

 private:
  bool Concerns(uint32_t group) const { return group_ == kNone || group == group_; }
  Role RoleOf(const Copy& copy) const { return evidence_.QueueOf(copy).role; }
  const Tenure& TenureOf(const Call& call) const { return history_.tenures[call.tenure]; }
  const Finish& FinishOf(const Call& call) const { return TenureOf(call).finishes[call.finish]; }

  // The node's name opens the sentence, unless the words have a `lead`.
  size_t Add(Duration at, NodeId node, Kind kind, std::optional<size_t> cause,
             std::string_view words, std::string_view lead = "") {
    const std::string& name = history_.nodes[node];
    std::string text;
    text.reserve(lead.size() + name.size() + 1 + words.size());
    text.append(lead).append(name).append(" ").append(words);
    episodes_.push_back({at, node, kind, std::move(text), cause, true});
    return episodes_.size() - 1;
  }

  size_t TellSend() {
    const size_t sent =
        Add(send_.began, send_.producer, Kind::kPlain, {},
            fmt::format("sends message {} to {}{}{}", message_, history_.topics[send_.topic],
                        send_.attempts > 1 ? fmt::format(", in {} attempts", send_.attempts) : "",
                        send_.queue == kNone ? ", with no acknowledgement" : ""));
    if (send_.committed != kForever) {
      Add(send_.committed, send_.producer, Kind::kPlain, sent, "has its transaction committed");
    }
    return sent;
  }

  void TellReplications(const Copy& copy, size_t stored) {
    const auto index = static_cast<uint32_t>(&copy - evidence_.copies.all().data());
    for (const Replication* each :
         std::ranges::equal_range(lives_.replications_, index, {}, &Replication::append)) {
      Add(each->at, each->node, Kind::kPlain, stored, "copies it");
    }
  }

  // Yields the last episode of the copy's own.
  size_t TellFate(const Copy& copy, size_t stored) {
    if (copy.cleaned != nullptr) {
      return Add(copy.cleaned->at, copy.cleaned->node, copy.delivered ? Kind::kPlain : Kind::kHarm,
                 stored, "deletes the file that holds it");
    }
    if (!copy.is_lost()) return stored;
    const size_t damaged = TellDamage(copy, stored);
    if (copy.cut == nullptr) return damaged;
    const Duration noticed = std::max(copy.cut->noticed, copy.at);
    std::string words = "goes on with a log that lacks it";
    const Copy* heir = evidence_.copies.At(copy.queue, copy.offset);
    if (RoleOf(copy) == Role::kPlain && heir != nullptr && heir->cut == nullptr &&
        heir->message != kNone && heir->message != message_) {
      words += fmt::format("; offset {} goes to message {}", copy.offset, heir->message);
    }
    return Add(noticed, evidence_.timeline.MasterAt(copy.shard, noticed), Kind::kHarm, damaged,
               words);
  }

  // Recovery stops at the first damaged record, so damage ahead of the copy takes it too.
  size_t TellDamage(const Copy& copy, size_t stored) {
    const Duration by = copy.cut != nullptr ? copy.cut->noticed : kForever;
    const uint64_t from = copy.cut != nullptr ? copy.cut->begin : copy.log_offset;
    for (const Damage* damage : evidence_.timeline.DamageTo(copy.node)) {
      const bool wipes = damage->kind == Damage::Kind::kWipe;
      if (damage->at < copy.at || damage->at > by) continue;
      if (!wipes && (damage->begin >= copy.log_end() || damage->end <= from)) continue;
      const auto [lead, words] = std::to_array<std::pair<const char*, const char*>>({
          {"power-loss: ", "loses power before it has flushed the message to disk"},
          {"flip-bit: ", "has a bit of its log flipped, in the message or ahead of it"},
          {"wipe-disk: ", "loses its disk, and the message with it"},
      })[static_cast<size_t>(damage->kind)];
      return Add(damage->at, copy.node, Kind::kFault, stored, words, lead);
    }
    return stored;
  }

  const Commit* FirstCommitPast(const Tenure& tenure, int64_t offset) const {
    const std::vector<uint32_t>& advances = lives_.advances_[&tenure - history_.tenures.data()];
    const auto found = std::ranges::upper_bound(
        advances, offset, {},
        [&](uint32_t index) -> int64_t { return tenure.commits[index].offset; });
    return found == advances.end() ? nullptr : &tenure.commits[*found];
  }

  void TellCalls() {
    std::vector<const Call*> successes;
    for (const Call& call : calls_) {
      const Tenure& tenure = TenureOf(call);
      if (!Concerns(tenure.group)) continue;
      const Finish& finish = FinishOf(call);
      const Delivery& delivery = tenure.deliveries[finish.delivery];
      const auto source = std::ranges::find(stored_, evidence_.copies.Delivered(tenure, delivery),
                                            &std::pair<const Copy*, size_t>::first);
      std::optional<size_t> cause;
      if (source != stored_.end()) cause = source->second;
      if (finish.failed) {
        Add(finish.at, tenure.member, Kind::kPlain, cause, "receives it, and its listener fails");
        continue;
      }
      const auto before = std::find_if(successes.rbegin(), successes.rend(), [&](const Call* each) {
        return TenureOf(*each).group == tenure.group;
      });
      if (before == successes.rend()) {
        Add(finish.at, tenure.member, Kind::kPlain, cause, "consumes it");
      } else {
        const std::optional<size_t> rewound = TellRewind(**before, tenure, delivery.offset);
        Add(finish.at, tenure.member, Kind::kHarm, rewound ? rewound : cause, "consumes it again");
      }
      successes.push_back(&call);
    }
  }

  // How a group came back to an offset that it had consumed.
  std::optional<size_t> TellRewind(const Call& before, const Tenure& later, int64_t offset) {
    const Tenure& earlier = TenureOf(before);
    if (&earlier == &later || earlier.queue != later.queue || history_.groups[later.group].pops ||
        earlier.deliveries[FinishOf(before).delivery].offset != offset) {
      return std::nullopt;
    }
    std::optional<size_t> committed;
    if (const Commit* commit = FirstCommitPast(earlier, offset)) {
      committed = Add(commit->sent, earlier.member, Kind::kPlain, {},
                      fmt::format("commits offset {}, which is past it", commit->offset));
    }
    return Add(later.answered, later.member, Kind::kPlain, committed,
               fmt::format("takes the queue up, and reads it again from offset {}", later.start));
  }

  // How a group that should have had the message went by it.
  void TellGap(uint32_t group, const Copy& copy, size_t cause) {
    const Group& which = history_.groups[group];
    const auto is_its = [&](const Call& call) { return TenureOf(call).group == group; };
    const auto ends_it = [&](const Call& call) { return is_its(call) && !FinishOf(call).failed; };
    const auto buries_it = [&](const auto& stored) {
      const Copy& each = *stored.first;
      return each.group == group && RoleOf(each) == Role::kDeadLetter && !each.is_lost();
    };
    if (which.topic != send_.topic || evidence_.CountTakers(group, message_) == 0 ||
        std::ranges::any_of(calls_, ends_it) || std::ranges::any_of(stored_, buries_it)) {
      return;
    }
    const std::string place = PlaceOf(history_, copy.queue, copy.offset);
    if (!which.pops && std::ranges::none_of(calls_, is_its)) {
      for (const Tenure* tenure : evidence_.SuccessionOf(group, copy.queue)) {
        if (tenure->start > copy.offset) {
          Add(tenure->answered, tenure->member, tenure->answer ? Kind::kHarm : Kind::kPlain, cause,
              fmt::format("starts to read beyond {}, and never gets it", place));
          return;
        }
        if (const Commit* commit = FirstCommitPast(*tenure, copy.offset)) {
          Add(commit->sent, tenure->member, Kind::kHarm, cause,
              commit->sent < copy.at
                  ? fmt::format("has already committed past {}, where it will lie", place)
                  : fmt::format("commits past {}, and never gets it", place));
          return;
        }
      }
    }
    episodes_.push_back({history_.ended, which.members.front().node, Kind::kHarm,
                         fmt::format("the run ends, and {} has never consumed it", which.name),
                         cause, true});
  }

  const Lives& lives_;
  const Evidence& evidence_;
  const History& history_;
  MessageId message_;
  uint32_t group_;
  const Send& send_;
  std::span<const Call> calls_;
  std::vector<Episode> episodes_;
  std::vector<std::pair<const Copy*, size_t>> stored_;  // With the episode of each.
};

Lives::Lives(const Evidence& evidence, bool drained) : evidence_(evidence), drained_(drained) {
  const History& history = evidence.history;
  for (uint32_t index = 0; const Tenure& tenure : history.tenures) {
    for (uint32_t finish = 0; finish < tenure.finishes.size(); ++finish) {
      calls_.push_back(
          {tenure.deliveries[tenure.finishes[finish].delivery].message, index, finish});
    }
    std::vector<uint32_t>& advances = advances_.emplace_back();
    for (uint32_t commit = 0; commit < tenure.commits.size(); ++commit) {
      const int64_t best = advances.empty() ? -1 : tenure.commits[advances.back()].offset;
      if (tenure.commits[commit].offset > best) advances.push_back(commit);
    }
    ++index;
  }
  std::ranges::sort(calls_, {}, [&](const Call& call) {
    const Duration at = history.tenures[call.tenure].finishes[call.finish].at;
    return std::tuple(call.message, at, call.tenure, call.finish);
  });
  for (const Replication& each : history.replications) replications_.push_back(&each);
  std::ranges::sort(replications_, {},
                    [](const Replication* each) { return std::pair(each->append, each->at); });
}

std::vector<Episode> Lives::Of(MessageId message, uint32_t group) const {
  return Teller(*this, message, group).Tell();
}

std::optional<Episode> Lives::Overtaking(MessageId message, uint32_t group) const {
  const History& history = evidence_.history;
  const Send& own = history.sends[message];
  if (!history.groups[group].orderly || own.key == kNone || own.queue == kNone) return std::nullopt;
  std::optional<Episode> first;
  Duration consumed = kForever;
  for (const Call& call : calls_) {
    const Tenure& tenure = history.tenures[call.tenure];
    const Finish& finish = tenure.finishes[call.finish];
    if (tenure.group != group || finish.failed || call.message == kNone) continue;
    if (call.message == message) consumed = std::min(consumed, finish.at);
    const Send& other = history.sends[call.message];
    if (other.key != own.key || other.began < own.acked || (first && first->at <= finish.at))
      continue;
    first = {
        .at = finish.at,
        .node = tenure.member,
        .kind = Kind::kHarm,
        .text = fmt::format("{} lets later messages of its key overtake it, from message {} on",
                            history.nodes[tenure.member], call.message),
        .is_own = true};
  }
  return first && first->at < consumed && consumed != kForever ? first : std::nullopt;
}

}  // namespace hotfire::model
