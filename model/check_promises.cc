// At the moment that a record is acknowledged or served, it is as durable and on as many replicas
// as the settings promise. So no fault has to take it for a broken promise to show.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "hotfire/model/checks.h"

namespace hotfire::model {
namespace {

// A bit for each replica of a shard.
using Replicas = uint32_t;

Replicas BitOf(const Shard& shard, NodeId node) {
  return Replicas{1} << (node - shard.replicas.front().node);
}

void Report(const History& history, const Copy& copy, Duration at, std::string_view lack,
            Findings& findings) {
  findings.Add(Invariant::kReplicasAgree, {copy.message, copy.queue, kNone, at}, {}, [&] {
    const bool acked = copy.acked && history.sends[copy.message].acked == at;
    return fmt::format("at {} {} was {}, {}", Time(at), NameOfMessage(history, copy.message),
                       acked ? "acknowledged" : "served", lack);
  });
}

// By append: when a client was first promised it.
std::vector<Duration> PromiseTimes(const Evidence& evidence) {
  const History& history = evidence.history;
  std::vector<Duration> times(history.appends.size(), kForever);
  const auto note = [&](const Copy* copy, Duration at) {
    if (copy == nullptr) return;
    Duration& first = times[copy - history.appends.data()];
    first = std::min(first, at);
  };
  for (MessageId message = 0; message < history.sends.size(); ++message) {
    const Send& send = history.sends[message];
    if (send.queue != kNone) note(evidence.copies.Acked(message), send.acked);
  }
  for (const Tenure& tenure : history.tenures) {
    if (!history.MasterOf(tenure.queue).contract.all_ack) continue;
    for (const Delivery& delivery : tenure.deliveries) {
      note(evidence.copies.Delivered(tenure, delivery), SightOf(tenure, delivery).by);
    }
  }
  return times;
}

// Those that a controller could have elected at every moment of [from, to].
Replicas ElectableThroughout(const History& history, uint32_t shard, Duration from, Duration to) {
  Replicas always = 0;
  for (const SyncSet& set : history.sync_sets) {
    if (set.at > to) break;
    if (set.shard != shard) continue;
    Replicas members = 0;
    for (const auto& member : set.members) members |= BitOf(history.shards[shard], member.node);
    always = set.at < from ? members : always & members;
  }
  return always;
}

// A send's attempts can get one offset from two masters, and its answer may be for either.
bool HasCopiedTwin(const Evidence& evidence, const Copy& copy, Duration at) {
  for (const Copy* twin = evidence.copies.At(copy.queue, copy.offset); twin;
       twin = twin->same_offset()) {
    const auto holds_it = [&](const Replica& replica) {
      return evidence.copies.IsHeldBy(*twin, replica.node, at);
    };
    if (twin->message == copy.message && twin->node != copy.node && twin->at <= at &&
        std::cmp_greater_equal(
            std::ranges::count_if(evidence.history.shards[copy.shard].replicas, holds_it),
            evidence.history.WriterOf(*twin).contract.copies_needed))
      return true;
  }
  return false;
}

void CheckUnderControllers(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  const std::vector<Duration> promised = PromiseTimes(evidence);
  std::vector<Replicas> copied(promised.size());
  for (const auto& [at, node, append] : history.replications) {
    if (at > promised[append]) continue;
    copied[append] |= BitOf(history.shards[history.appends[append].shard], node);
  }
  for (size_t index = 0; index < promised.size(); ++index) {
    const Copy& copy = history.appends[index];
    const Shard& shard = history.shards[copy.shard];
    const Duration at = promised[index];
    // A slave passes over what cleanup has taken.
    if (at == kForever || !shard.has_controller || (copy.cleaned && copy.cleaned->at <= at))
      continue;
    const Replicas holders = copied[index] | BitOf(shard, copy.node);
    const Contract& contract = history.WriterOf(copy).contract;
    if (std::cmp_less(std::popcount(holders), contract.copies_needed) &&
        !HasCopiedTwin(evidence, copy, at)) {
      Report(history, copy, at, "with fewer than inSyncReplicas copies", findings);
    }
    if (!contract.all_ack || evidence.timeline.MasterAt(copy.shard, copy.at) != copy.node) continue;
    const Replicas members = ElectableThroughout(history, copy.shard, copy.at, at);
    // A set without its writer is that of an election which no frame has named.
    if ((members & BitOf(shard, copy.node)) == 0) continue;
    if (const Replicas lacking = members & ~holders) {
      const std::string& member = history.nodes[shard.replicas[std::countr_zero(lacking)].node];
      Report(history, copy, at, "and " + member + ", in the SyncStateSet, lacked it", findings);
    }
  }
}

// Without epochs a master knows only how long a slave's log is. That counts if it covers the
// record, unless it is longer than the master's own.
bool CountsAsCopy(const Evidence& evidence, const Replica& slave, const Copy& copy,
                  Duration acked) {
  const auto after = std::ranges::upper_bound(slave.extents, acked, {}, &Extent::at);
  if (after == slave.extents.begin() || after[-1].end < copy.log_end()) return false;
  // A fault may have left its log shorter than the furthest that it has written.
  const Duration first = slave.extents.front().at;
  if (evidence.timeline.LongestQuiet(slave.node, first, acked) < acked - first) return true;
  const uint64_t segment = slave.contract.log_segment;
  const std::vector<Copy>& all = evidence.history.appends;
  for (const Copy* later = &copy; later != all.data() + all.size() && later->at <= acked; ++later) {
    const uint64_t end =
        later->queue == kNone ? (later->log_offset / segment + 1) * segment : later->log_end();
    if (later->shard == copy.shard && end >= after[-1].end) return true;
  }
  return false;
}

// A master counts connections, so a slave whose old one it has not seen end counts again.
size_t CountConnections(const History& history, NodeId slave, const Copy& copy, Duration acked) {
  return 1 + std::ranges::count_if(history.disturbances, [&](const Disturbance& span) {
           if (span.from > acked || span.to < copy.at) return false;
           if (span.kind != Disturbance::Kind::kNetwork)
             return span.kind <= Disturbance::Kind::kStopped && span.node == slave;
           return span.node == slave || std::ranges::count(span.sides[0], slave) +
                                                std::ranges::count(span.sides[1], slave) >
                                            0;
         });
}

void CheckSyncMaster(const Evidence& evidence, uint32_t shard, Findings& findings) {
  const History& history = evidence.history;
  const Shard& group = history.shards[shard];
  for (const Copy& copy : history.appends) {
    if (!copy.acked || copy.shard != shard) continue;
    const Duration acked = history.sends[copy.message].acked;
    const size_t needed = group.master().contract.copies_needed;
    const auto has_it = [&](const Replica& replica) {
      return CountsAsCopy(evidence, replica, copy, acked);
    };
    if (std::cmp_greater_equal(1 + std::ranges::count_if(group.replicas, has_it), needed)) continue;
    size_t connections = 0;
    for (const Replica& replica : group.replicas) {
      if (has_it(replica)) connections += CountConnections(history, replica.node, copy, acked);
    }
    if (1 + connections >= needed) continue;
    Report(history, copy, acked, "with fewer than inSyncReplicas copies", findings);
  }
}

bool IsUnsynced(const Replica& writer, const Copy& copy, Duration at) {
  const uint64_t file = copy.log_offset - copy.log_offset % writer.contract.log_segment;
  for (auto sync = std::ranges::lower_bound(writer.syncs, copy.at, {}, &Sync::ended);
       sync != writer.syncs.end() && sync->ended <= at; ++sync) {
    if (sync->file == file && sync->began >= copy.at) return false;
  }
  return !writer.syncs.empty();
}

void CheckSyncFlush(const Evidence& evidence, Findings& findings) {
  const History& history = evidence.history;
  const auto check = [&](Invariant invariant, const Copy& copy, Duration at, const char* deed) {
    if (!IsUnsynced(history.WriterOf(copy), copy, at)) return;
    findings.Add(invariant, {copy.message, copy.queue, kNone, at}, {}, [&] {
      return fmt::format("at {} {} was {} under SYNC_FLUSH, before {} had synced it", Time(at),
                         NameOfMessage(history, copy.message), deed, history.nodes[copy.node]);
    });
  };
  for (const Copy& copy : history.appends) {
    if (copy.acked)
      check(Invariant::kNoLoss, copy, history.sends[copy.message].acked, "acknowledged");
  }
  for (const Tenure& tenure : history.tenures) {
    const Contract& contract = history.MasterOf(tenure.queue).contract;
    if (!contract.sync_flush || !contract.hides_unflushed) continue;
    for (const Delivery& delivery : tenure.deliveries) {
      const Copy* copy = evidence.copies.Delivered(tenure, delivery);
      const Sight sight = SightOf(tenure, delivery);
      if (copy != nullptr && sight.slave == copy->node)
        check(Invariant::kDeliveredStays, *copy, sight.by, "served");
    }
  }
}

}  // namespace

void CheckPromises(const Evidence& evidence, Findings& findings) {
  CheckSyncFlush(evidence, findings);
  const std::vector<Shard>& shards = evidence.history.shards;
  if (std::ranges::any_of(shards, &Shard::has_controller))
    CheckUnderControllers(evidence, findings);
  for (uint32_t shard = 0; shard < shards.size(); ++shard) {
    if (!shards[shard].has_controller && shards[shard].master().contract.copies_needed > 1) {
      CheckSyncMaster(evidence, shard, findings);
    }
  }
}

}  // namespace hotfire::model
