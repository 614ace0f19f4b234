#include "hotfire/scenarios/audit/remedies.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "hotfire/scenarios/audit/deployment.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::audit {
namespace {

using broker::BrokerRole;
using reports::AuditRemedy;
using reports::AuditRow;
using reports::Harm;
using Settings = const broker::BrokerSettings&;

// Where a change can make a difference.
enum class Needs : uint8_t { kNothing, kCleanup, kSlavesIn5, kNoController, kController };

struct Change {
  std::string_view key;
  std::string_view value;
  Needs needs;
  bool (*lacks)(Settings);
  std::string_view advice;
};

// Of two sets of one size, that with the earlier changes is tried first.
constexpr auto kChanges = std::to_array<Change>({
    {"flushDiskType", "SYNC_FLUSH", Needs::kNothing,
     [](Settings each) { return each.flush_disk_type != broker::FlushDiskType::kSyncFlush; }},
    {"allAckInSyncStateSet", "true", Needs::kController,
     [](Settings each) { return !each.all_ack_in_sync_state_set; }},
    {"minInSyncReplicas", "2", Needs::kController,
     [](Settings each) { return each.min_in_sync_replicas < 2; }},
    {"enableElectUncleanMaster", "false", Needs::kController,
     [](Settings each) { return each.enable_elect_unclean_master; }},
    {"brokerRole", "SYNC_MASTER", Needs::kNoController,
     [](Settings each) { return each.broker_role == BrokerRole::kAsyncMaster; }},
    {"inSyncReplicas", "2", Needs::kSlavesIn5,
     [](Settings each) {
       return each.broker_role != BrokerRole::kSlave && each.in_sync_replicas < 2;
     }},
    {"enableControllerMode", "true", Needs::kSlavesIn5,
     [](Settings each) { return !each.enable_controller_mode; },
     "It needs controllers, and a controllerAddr."},
    {"cleanFileForciblyEnable", "false", Needs::kCleanup,
     [](Settings each) { return each.clean_file_forcibly_enable; },
     "A disk over 90% then refuses sends until files expire or someone frees space."},
    {"fileReservedTime", "192", Needs::kCleanup,
     [](Settings each) { return each.file_reserved_time < kSafeRetentionHours; },
     "It takes disk space, and a clock that steps further still expires unread messages."},
});
static_assert(kSafeRetentionHours == 192);

constexpr int kMostChanges = 3;

// A bit for each of kChanges, and the next for a second member in each group.
using Recipe = uint32_t;
constexpr Recipe kReplica = 1U << kChanges.size();

template <typename Visit>
void ForEachChange(Recipe recipe, Visit visit) {
  for (size_t index = 0; index < kChanges.size(); ++index) {
    if ((recipe >> index & 1) != 0) visit(kChanges[index]);
  }
}

std::vector<std::string> WordsFor(Recipe recipe) {
  std::vector<std::string> words;
  ForEachChange(recipe, [&](const Change& change) {
    words.push_back(fmt::format("{}={}", change.key, change.value));
  });
  return words;
}

bool HasLoneBroker(const ClusterPlan& cluster) {
  return std::ranges::count(BrokerGroupsOf(cluster), 1, &scenarios::BrokerGroup::replicas) > 0;
}

double MeanOutage(const AuditRow& row) { return row[Harm::kOutage].mean(); }

class Search {
 public:
  Search(const ClusterPlan& cluster, std::vector<Fault> safe, Seeds seeds, Bench& bench)
      : cluster_(cluster), safe_(std::move(safe)), seeds_(seeds), bench_(bench) {
    few_ = {seeds.first, std::min(seeds.count, kForms * StagesOf(cluster, Fault::kNone).size())};
    for (size_t index = 0; index < kChanges.size(); ++index) {
      if (AnyBroker(cluster, kChanges[index].lacks)) open_ |= 1U << index;
    }
    if (HasLoneBroker(cluster)) open_ |= kReplica;
  }

  AuditRemedy Find(Fault fault, const AuditRow& losing) {
    AuditRemedy remedy{losing.fault};
    const bool is_cleanup =
        ActsThroughCleanup(fault) || losing[Harm::kLost].cause == model::Excuse::kCleanup;
    for (const Recipe recipe : RecipesFor(is_cleanup)) {
      ++remedy.tried;
      // The worst run turns most recipes down, and the first few nearly all the rest.
      const Seeds worst{losing[Harm::kLost].seed, 1};
      if (!Cures(recipe, fault, worst) || !Cures(recipe, fault, few_) || Harms(recipe) ||
          !Cures(recipe, fault, seeds_)) {
        continue;
      }
      found_ |= recipe;
      Describe(recipe, fault, losing, remedy);
      return remedy;
    }
    remedy.advice = WhyNone(fault);
    return remedy;
  }

  std::optional<reports::AuditCombination> Combine(std::span<const Fault> faults) {
    if (found_ == 0) return std::nullopt;
    reports::AuditCombination together{WordsFor(found_), (found_ & kReplica) != 0};
    for (const Fault fault : faults) {
      if (fault == Fault::kNone) continue;
      together.runs += Measure(found_, fault, seeds_).runs;
      if (!Cures(found_, fault, seeds_)) together.still_loses.push_back(NameOf(fault));
    }
    return together;
  }

 private:
  ClusterPlan Apply(Recipe recipe) const {
    ClusterPlan cluster = cluster_;
    if ((recipe & kReplica) != 0) AddReplicas(cluster, 2);
    ForEachChange(recipe, [&](const Change& change) {
      cluster.config.emplace_back(change.key, change.value);
    });
    return cluster;
  }

  bool Fits(Recipe recipe, bool is_cleanup) const {
    if (is_cleanup && (recipe & kReplica) != 0) return false;
    const ClusterPlan cluster = Apply(recipe);
    const bool replicated = !HasLoneBroker(cluster);
    const bool controlled = ControllersOf(cluster) > 0;
    bool fits = true;
    ForEachChange(recipe, [&](const Change& change) {
      fits &= (change.needs == Needs::kCleanup) == is_cleanup;
      if (change.needs > Needs::kCleanup) fits &= replicated;
      if (change.needs == Needs::kSlavesIn5) fits &= cluster.rocketmq == broker::Version::k5;
      if (change.needs == Needs::kNoController) fits &= !controlled;
      if (change.needs == Needs::kController) fits &= controlled;
    });
    return fits;
  }

  // The smallest first, and all that need no other machine before any that does.
  std::vector<Recipe> RecipesFor(bool is_cleanup) const {
    std::vector<Recipe> recipes;
    for (Recipe recipe = open_; recipe != 0; recipe = (recipe - 1) & open_) {
      if (std::popcount(recipe & ~kReplica) <= kMostChanges && Fits(recipe, is_cleanup)) {
        recipes.push_back(recipe);
      }
    }
    std::ranges::sort(recipes, {}, [](Recipe recipe) {
      return std::tuple(recipe & kReplica, std::popcount(recipe), recipe);
    });
    return recipes;
  }

  const AuditRow& Measure(Recipe recipe, Fault fault, Seeds seeds) {
    const auto [place, added] = rows_.try_emplace({recipe, fault, seeds.first, seeds.count});
    if (added) place->second = bench_.Try(Apply(recipe), fault, seeds);
    return place->second;
  }

  // A cluster that acknowledges nothing loses nothing, and that is no cure.
  bool Cures(Recipe recipe, Fault fault, Seeds seeds) {
    const AuditRow& row = Measure(recipe, fault, seeds);
    return row.runs == seeds.count && row.counts.lost == 0 && row.counts.acked > 0;
  }

  // Whether it brings a loss where there was none, as a controller does with its defaults.
  bool Harms(Recipe recipe) {
    return std::ranges::any_of(
        safe_, [&](Fault fault) { return Measure(recipe, fault, few_).counts.lost > 0; });
  }

  void Describe(Recipe recipe, Fault fault, const AuditRow& losing, AuditRemedy& remedy) {
    remedy.runs = seeds_.count;
    remedy.changes = WordsFor(recipe);
    remedy.adds_replica = (recipe & kReplica) != 0;
    remedy.latency_seconds = {Measure(0, Fault::kNone, few_).latency_seconds,
                              Measure(recipe, Fault::kNone, few_).latency_seconds};
    remedy.outage_seconds = {MeanOutage(losing), MeanOutage(Measure(recipe, fault, seeds_))};
    if (const AuditRow& after = Measure(recipe, Fault::kSlaveDown, few_); after.runs > 0) {
      remedy.slave_down_seconds = {MeanOutage(Measure(0, Fault::kSlaveDown, few_)),
                                   MeanOutage(after)};
    }
    ForEachChange(recipe, [&](const Change& change) {
      if (!remedy.advice.empty() && !change.advice.empty()) remedy.advice += ' ';
      remedy.advice += change.advice;
    });
  }

  std::string WhyNone(Fault fault) const {
    if (fault != Fault::kWipeDisk || cluster_.rocketmq == broker::Version::k5) return "";
    return fmt::format(
        "{}4.9 promotes no slave by itself. Promote a SYNC_MASTER's slave by hand before the "
        "master "
        "restarts, which no run does, or see --rocketmq 5 for controller mode.",
        HasLoneBroker(cluster_) ? "Only another replica would help, and " : "");
  }

  const ClusterPlan& cluster_;
  std::vector<Fault> safe_;  // Under which it loses nothing as it is.
  Seeds seeds_;
  Seeds few_;  // Each form of a fault once, on each stage.
  Bench& bench_;
  Recipe open_ = 0;   // What the cluster does not have yet.
  Recipe found_ = 0;  // All the remedies so far.
  std::map<std::tuple<Recipe, Fault, uint64_t, uint64_t>, AuditRow> rows_;
};

}  // namespace

void FindRemedies(const ClusterPlan& cluster, std::span<const Fault> faults, Seeds seeds,
                  Bench& bench, reports::AuditReport& report) {
  std::vector<Fault> safe;
  for (size_t index = 0; index < faults.size(); ++index) {
    if (report.table[index].counts.lost == 0) safe.push_back(faults[index]);
  }
  Search search(cluster, safe, seeds, bench);
  for (size_t index = 0; index < faults.size(); ++index) {
    const AuditRow& row = report.table[index];
    if (row.counts.lost > 0) report.remedies.push_back(search.Find(faults[index], row));
  }
  report.together = search.Combine(faults);
}

}  // namespace hotfire::audit
