#include "hotfire/model/observed/judge.h"

#include "hotfire/model/observed/checks.h"

namespace hotfire::model::observed {
namespace {

void Count(const Evidence& evidence, Counts& counts) {
  for (Step step = 0; step < evidence.end(); ++step) {
    const Event& event = evidence[step];
    if (event.kind == Kind::kSend) {
      const Message& message = evidence.messages[event.id];
      counts.sent += message.first == step || message.ambiguous ? 1 : 0;
      counts.acked +=
          message.acked == step || (message.ambiguous && event.result == Result::kOk) ? 1 : 0;
    } else if (event.kind == Kind::kCheck) {
      ++counts.transaction_checks;
    } else if (event.kind == Kind::kFault) {
      const std::string& kind = evidence.Text(event.label);
      counts.faults +=
          kind != kCleanupFault && kind != kDiskFullFault && kind != "resize-topic" ? 1 : 0;
    }
  }
}

std::vector<Unjudged> BeyondReach(bool has_results, bool drained) {
  using enum Invariant;
  std::vector<Unjudged> list = {
      {kDeliveredStays, "it takes the brokers' logs"},
      {kReplicasAgree, "it takes the replicas' files"},
      {kProgress, "nothing shows that faults were healed and clients given time"},
      {kRetention, "it takes the brokers' disks"},
      {kLookups, "it takes the brokers' logs"},
      {kRoutesConverge, "it takes an audit of each nameserver once faults have healed"},
  };
  if (!has_results) list.push_back({kSafeCommits, "it takes the listeners' results"});
  if (!drained) {
    list.push_back({kTransactionsResolve, "a commit may have been on its way at the end"});
  }
  return list;
}

std::vector<Unjudged> ListUnjudged(const Evidence& evidence, bool has_results) {
  using enum Invariant;
  const History& history = evidence.history;
  std::vector<Unjudged> list = BeyondReach(has_results, history.drained);
  if (std::ranges::none_of(evidence.readers, &Reader::orderly)) {
    list.push_back({kOrder, "no group is orderly"});
  } else if (std::ranges::all_of(evidence.readers,
                                 [](const Reader& who) { return !who.orderly || who.pops; })) {
    list.push_back({kOrder, "each orderly group pops"});
  }
  if (!evidence.timed && !history.served) list.push_back({kNotEarly, "the events have no times"});
  std::ranges::sort(list, {}, &Unjudged::invariant);
  return list;
}

std::vector<std::string> ListNotes(const Evidence& evidence, bool has_results) {
  const History& history = evidence.history;
  std::vector<std::string> notes;
  const auto note = [&](bool applies, std::string_view text) {
    if (applies) notes.emplace_back(text);
  };
  const bool reads = !evidence.readers.empty();
  note(history.cut_short, "the recorder reached its limit, and nothing after that is judged");
  note(!reads && !history.served, "no group subscribes or receives, so none is owed a message");
  note(reads && !has_results,
       "a message counts as consumed once it is pulled, or popped and acked");
  note(reads && !history.drained, "a message that no group had got to by the end is not lost");
  note(evidence.has_sql, "no-loss leaves out the groups that filter by SQL");
  note(!history.drained && std::ranges::any_of(evidence.readers, &Reader::pops),
       "no-loss leaves out what a group that pops has passed");
  note(!evidence.deleted.empty(), "of a topic that was deleted, only what it delivered is judged");
  note(std::ranges::any_of(evidence.messages, &Message::ambiguous),
       "no-duplicates and order leave out the messages that have no id of their own");
  return notes;
}

}  // namespace

Judgement Judge(const History& history, std::span<const Invariant> required) {
  std::vector<Invariant> strict = history.require;
  strict.insert(strict.end(), required.begin(), required.end());
  Trial trial(history, strict);
  Count(trial.evidence, trial.findings.counts());
  CheckOffsets(trial);
  CheckEnds(trial);
  CheckDeliveries(trial);
  CheckCommits(trial);
  CheckReceipts(trial);
  CheckLoss(trial);

  const bool has_results = trial.evidence.Has(Kind::kConsumed);
  Judgement judgement{
      .verdict = trial.findings.Take(),
      .is_empty = std::ranges::none_of(history.events, [](const Event& e) { return e.id != 0; }),
      .unjudged = ListUnjudged(trial.evidence, has_results),
      .notes = ListNotes(trial.evidence, has_results)};
  for (Violation& violation : judgement.verdict.violations) {
    violation.slice = std::move(trial.slices[static_cast<size_t>(violation.invariant)]);
  }
  for (Unjudged& each : judgement.unjudged) {
    each.is_required = std::ranges::count(strict, each.invariant) > 0;
  }
  return judgement;
}

std::vector<Unjudged> NeverJudgedWhenServed() { return BeyondReach(false, false); }

}  // namespace hotfire::model::observed
