#include "hotfire/scenarios/audit/versions.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "hotfire/scenarios/audit/deployment.h"
#include "hotfire/scenarios/plan/conf_notes.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::audit {
namespace {

using broker::BrokerSettings;
using broker::ConfLine;
using broker::ConfStatus;
using broker::Version;

struct Bug {
  bool in_5;
  bool in_4;
  reports::AuditBug bug;
};

constexpr auto kBugs = std::to_array<Bug>({
    {true, true, {"#9713", "a failed disk sync is only logged, and the send is acknowledged"}},
    {true, true, {"#9705", "a power loss or a full disk can empty the offset and topic files"}},
    {true, true, {"#3015", "a slave that is ahead of its master counts as holding new messages"}},
    {false, true, {"#6904", "a crash while a log file is created keeps the broker from starting"}},
    {false, true, {"#4890", "a search by time goes by files' times, and so can start wrongly"}},
    {false, true, {"#5374", "a master that leaves takes its successor out of the routes"}},
    {false, true, {"#4522", "a restarted nameserver can be left with one topic of a broker"}},
    {true, true, {"", "a slave that is killed in mid-record can keep it with damaged properties"}},
});

void NoteBehaviour(const scenarios::ClusterPlan& cluster, std::vector<std::string>& notes) {
  const bool is_5 = cluster.rocketmq == Version::k5;
  const auto waits_by_version = [](const BrokerSettings& each) {
    return each.broker_role == broker::BrokerRole::kSyncMaster && each.in_sync_replicas < 2 &&
           !each.enable_controller_mode;
  };
  if (AnyBroker(cluster, waits_by_version)) {
    notes.emplace_back(
        is_5 ? "SYNC_MASTER waits for no slave in 5.x unless inSyncReplicas is 2 or more, so here "
               "SEND_OK means one copy. In 4.9 it always waits for one: see --rocketmq 4.9."
             : "SYNC_MASTER always waits for one slave in 4.9. In 5.x it waits for none unless "
               "inSyncReplicas is 2 or more: see --rocketmq 5 before you upgrade.");
  }
  const auto flushes = [](const BrokerSettings& each) {
    return each.flush_disk_type == broker::FlushDiskType::kSyncFlush &&
           each.broker_role != broker::BrokerRole::kSlave && !each.enable_controller_mode;
  };
  if (AnyBroker(cluster, flushes)) {
    notes.emplace_back(
        "Under SYNC_FLUSH, 4.9 lets consumers read what is not yet flushed (#8239), and 5.3 does "
        "not. A power loss in that moment makes them skip a message: see --faults all.");
  }
  const auto serves_by_version = [](const BrokerSettings& each) {
    return each.broker_role == broker::BrokerRole::kSlave && !each.slave_read_enable &&
           !each.enable_controller_mode;
  };
  if (AnyBroker(cluster, serves_by_version)) {
    notes.emplace_back(
        "While its master is down a slave serves consumers in 4.9, but in 5.x only with "
        "slaveReadEnable=true.");
  }
}

// Empty if the other version takes the line alike, or the difference has no bearing.
std::string Difference(const ConfLine& line, const ConfLine& other, Version version) {
  const std::optional<broker::ConfKey> key = FindConfKey(line.key, version);
  if (!key || key->bearing == broker::Bearing::kNone) return "";
  if (other.status == ConfStatus::kIgnored) {
    return line.effective == key->fallback ? "" : "has no such key";
  }
  return other.effective == line.effective ? "" : "takes " + scenarios::Quote(other.effective);
}

}  // namespace

std::string_view ReleaseOf(Version version) { return version == Version::k5 ? "5.3.3" : "4.9.8"; }

Version OtherThan(Version version) { return version == Version::k5 ? Version::k4_9 : Version::k5; }

std::vector<std::string> VersionNotes(const scenarios::ClusterPlan& cluster,
                                      std::span<const Conf> brokers, std::span<const Conf> other) {
  std::vector<std::string> notes;
  NoteBehaviour(cluster, notes);
  std::set<std::pair<std::string, std::string>> seen;
  for (size_t index = 0; index < std::min(brokers.size(), other.size()); ++index) {
    const std::vector<ConfLine>& lines = brokers[index].file.lines;
    for (size_t at = 0; at < std::min(lines.size(), other[index].file.lines.size()); ++at) {
      const ConfLine line = scenarios::Redacted(lines[at]);
      const std::string difference =
          Difference(line, scenarios::Redacted(other[index].file.lines[at]), cluster.rocketmq);
      if (difference.empty() || !seen.emplace(line.key, difference).second) continue;
      notes.push_back(fmt::format("{}:{}: {} is {} here, but {} {}.", brokers[index].path,
                                  line.line, line.key, scenarios::Quote(line.effective),
                                  ReleaseOf(OtherThan(cluster.rocketmq)), difference));
    }
  }
  return notes;
}

std::vector<reports::AuditBug> KnownBugs(Version version) {
  std::vector<reports::AuditBug> bugs;
  for (const auto& [in_5, in_4, bug] : kBugs) {
    if (version == Version::k5 ? in_5 : in_4) bugs.push_back(bug);
  }
  return bugs;
}

}  // namespace hotfire::audit
