#include "hotfire/scenarios/audit/deployment.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/config/placeholders.h"
#include "hotfire/reports/text.h"
#include "hotfire/scenarios/audit/servers.h"
#include "hotfire/scenarios/plan/conf_notes.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::audit {
namespace {

using broker::BrokerRole;
using broker::BrokerSettings;
using broker::ConfLine;
using reports::Counted;
using scenarios::BrokerPlan;
using scenarios::ConfGroup;
using scenarios::Override;
using scenarios::Quote;

// An audit's small messages and short runs reach none of these limits, so one that is beyond
// Hotfire's range can stand at the end of it.
constexpr auto kCaps = std::to_array<std::pair<std::string_view, uint64_t>>(
    {{"maxMessageSize", 15 << 20},
     {"maxTransferBytesOnMessageInMemory", 15 << 20},
     {"haTransferBatchSize", 4 << 20},
     {"defaultTopicQueueNums", 1'024},
     {"fileReservedTime", 1'000'000}});

std::optional<uint64_t> CapOf(const ConfLine& line) {
  const auto* cap = std::ranges::find(kCaps, line.key, &decltype(kCaps)::value_type::first);
  if (cap == kCaps.end() || scenarios::ParseCount(line.effective).value_or(0) <= cap->second) {
    return std::nullopt;
  }
  return cap->second;
}

BrokerSettings MasterOf(const ClusterPlan& cluster, const std::string& group) {
  return scenarios::BrokerSettingsOf(
      {.cluster = cluster},
      {.kind = scenarios::NodeKind::kBroker, .member = 0, .group_name = group});
}

// The members that a master's settings count on.
int ReplicasImplied(const BrokerSettings& master) {
  int64_t count = master.total_replicas;
  if (master.enable_controller_mode) count = std::max(count, master.min_in_sync_replicas);
  if (master.enable_controller_mode || master.broker_role == BrokerRole::kSyncMaster) {
    count = std::max({count, master.in_sync_replicas, int64_t{2}});
  }
  return static_cast<int>(std::min<int64_t>(count, scenarios::limits::kReplicas));
}

std::string About(const BrokerSettings& master, int replicas) {
  const char* flush =
      master.flush_disk_type == broker::FlushDiskType::kSyncFlush ? "SYNC_FLUSH" : "ASYNC_FLUSH";
  if (master.enable_controller_mode) {
    return fmt::format("{} under controllers, {}", Counted(replicas, "replica"), flush);
  }
  return fmt::format("{} {}, {}",
                     master.broker_role == BrokerRole::kSyncMaster ? "SYNC_MASTER" : "ASYNC_MASTER",
                     replicas == 1 ? "alone" : "and " + Counted(replicas - 1, "slave"), flush);
}

class Assembler {
 public:
  Assembler(const Files& files, broker::Version version, const Overrides& changes)
      : files_(files), changes_(changes), cluster_(deployment_.cluster) {
    cluster_.rocketmq = version;
    for (const Conf& conf : files.controllers) {
      for (const auto& [key, value] : conf.file.settings) Override(cluster_.config, key, value);
    }
    for (const auto& [key, value] : changes) Override(cluster_.config, key, value);
  }

  sim::StatusOr<Deployment> Assemble() && {
    if (sim::Status status = CheckLines(); !status.ok()) return status;
    const sim::StatusOr<std::vector<ConfGroup>> groups = scenarios::GroupConfs(files_.brokers);
    if (!groups.ok()) return groups.status();
    for (const ConfGroup& group : *groups) {
      if (IsOrphan(group, *groups)) continue;
      if (sim::Status status = Add(group); !status.ok()) return status;
    }
    if (sim::Status status = CheckSplit(*groups); !status.ok()) return status;
    CountServers(files_, deployment_);
    NotePlaceholders();
    NoteWeakSettings();
    return std::move(deployment_);
  }

 private:
  template <typename... Values>
  void Assume(fmt::format_string<Values...> format, Values&&... values) {
    deployment_.assumptions.push_back(fmt::format(format, std::forward<Values>(values)...));
  }

  bool IsChanged(std::string_view key) const {
    return std::ranges::count(changes_, key, &Overrides::value_type::first) > 0;
  }

  sim::Status CheckLines() const {
    std::string causes;
    bool is_template = false;
    bool can_be_set = false;
    for (const auto* confs : {&files_.brokers, &files_.controllers}) {
      for (const Conf& conf : *confs) {
        bool has_directive = false;
        for (const ConfLine& plain : conf.file.lines) {
          if (!plain.prevents_run || IsChanged(plain.key) || CapOf(plain)) continue;
          if (broker::IsDirective(plain.key) && std::exchange(has_directive, true)) continue;
          const ConfLine line = scenarios::Redacted(plain);
          causes += fmt::format("\n  {}:{}: {} {}: {}", conf.path, line.line,
                                scenarios::Escape(line.key), Quote(line.written), line.reason);
          (line.is_placeholder ? is_template : can_be_set) = true;
        }
      }
    }
    if (causes.empty()) return {};
    if (is_template) causes += "\nRender the template, and audit the file that the broker reads.";
    if (can_be_set) causes += "\n--set KEY=VALUE audits the deployment with another value.";
    return absl::InvalidArgumentError("this deployment cannot be simulated:" + causes);
  }

  // Whether its slaves miss their master by a blank or a comment in its name.
  bool IsOrphan(const ConfGroup& group, const std::vector<ConfGroup>& groups) {
    const auto meant = [](const ConfGroup& each) {
      return broker::AsMeant(each.members[0]->file.broker_name, broker::ConfType::kText);
    };
    const auto is_its_own = [&](const ConfGroup& other) {
      return !other.lacks_master() && !meant(group).empty() && meant(other) == meant(group);
    };
    if (!group.lacks_master() || std::ranges::none_of(groups, is_its_own)) return false;
    for (const Conf* conf : group.members) {
      deployment_.notes.push_back(conf->path +
                                  ": as Apache reads its brokerName, this slave has no master and "
                                  "copies nothing. It is left out.");
    }
    return true;
  }

  // A member that is there, under a name that Apache misreads, must not be assumed to be healthy.
  sim::Status CheckSplit(const std::vector<ConfGroup>& groups) const {
    if (!has_assumed_member_ || groups.size() < 2 ||
        std::ranges::none_of(groups, &ConfGroup::lacks_master)) {
      return {};
    }
    for (const Conf& conf : files_.brokers) {
      for (const ConfLine& line : conf.file.lines) {
        if (line.key != "brokerName" || line.status != broker::ConfStatus::kMisread) continue;
        return absl::InvalidArgumentError(fmt::format(
            "{}:{}: brokerName {} {}. That parts a master from its slave, so the group does not "
            "work as its settings say; correct the line",
            conf.path, line.line, Quote(line.written), scenarios::SurpriseOf(line)));
      }
    }
    return {};
  }

  sim::Status Add(const ConfGroup& group) {
    const auto& [path, file] = *group.members[0];
    reports::AuditGroup& shown = deployment_.groups.emplace_back(group.name);
    if (file.broker_name.empty()) {
      Assume("{} has {}, so it is a group of its own, called {} here.", path,
             file.lines.empty() ? "no settings" : "no brokerName that Apache reads", group.name);
    } else if (group.name != file.broker_name) {
      Assume("The group of {} is called {} here.", path, group.name);
    }
    if (group.lacks_master()) {
      has_assumed_member_ = true;
      Override(AddBroker(group.name, file).config, "brokerRole", "ASYNC_MASTER");
      Assume("No file gives the master of {}. It has the settings of {}{}.", group.name, path,
             IsChanged("brokerRole") ? "" : ", but as an ASYNC_MASTER");
    }
    for (const Conf* conf : group.members) {
      AddBroker(group.name, conf->file);
      shown.files.push_back(conf->path);
    }
    const BrokerSettings master = MasterOf(cluster_, group.name);
    if ((master.broker_permission & 6) != 6) {
      return absl::InvalidArgumentError(fmt::format(
          "{}: with brokerPermission {} the broker {}, so there is nothing to audit; leave its "
          "group out, or --set brokerPermission=6",
          path, master.broker_permission,
          (master.broker_permission & 2) == 0 ? "takes no message" : "delivers no message"));
    }
    shown.about = About(master, Complete(group, master));
    return {};
  }

  // Returns the group's size.
  int Complete(const ConfGroup& group, const BrokerSettings& master) {
    const int given = static_cast<int>(group.members.size()) + (group.lacks_master() ? 1 : 0);
    const int implied = ReplicasImplied(master);
    if (given >= implied) return given;
    has_assumed_member_ = true;
    AddReplicas(cluster_, implied, group.name);
    Assume("The settings of {} count on {} brokers, and the files give {}. {} the settings of {}.",
           group.name, implied, given,
           implied - given == 1 ? "The missing slave has" : "The missing slaves have",
           group.members[0]->path);
    return implied;
  }

  BrokerPlan& AddBroker(const std::string& group, const broker::ConfFile& file) {
    BrokerPlan& broker = cluster_.brokers.emplace_back(group);
    for (const auto& [key, value] : file.settings) Override(broker.config, key, value);
    for (const ConfLine& line : file.lines) {
      if (const auto cap = CapOf(line)) Override(broker.config, line.key, std::to_string(*cap));
    }
    return broker;
  }

  void NotePlaceholders() {
    for (const Conf& conf : files_.brokers) {
      std::vector<std::string> keys;
      for (const ConfLine& line : conf.file.lines) {
        if (line.is_placeholder && !line.prevents_run) keys.push_back(line.key);
      }
      if (keys.empty()) continue;
      Assume("The placeholders of {} will be rendered, and have no bearing on delivery: {}.",
             conf.path, absl::StrJoin(keys, ", "));
    }
  }

  void NoteWeakSettings() {
    const auto note = [&](const char* text, bool (*applies)(const BrokerSettings&)) {
      if (AnyBroker(cluster_, applies)) deployment_.notes.emplace_back(text);
    };
    note("An ASYNC_MASTER waits for no slave, whatever inSyncReplicas says.",
         [](const BrokerSettings& each) {
           return each.broker_role == BrokerRole::kAsyncMaster && each.in_sync_replicas > 1 &&
                  !each.enable_controller_mode;
         });
    note("allAckInSyncStateSet does nothing without enableControllerMode.",
         [](const BrokerSettings& each) {
           return each.all_ack_in_sync_state_set && !each.enable_controller_mode;
         });
    note(
        "With minInSyncReplicas=1, a master whose slaves are down acknowledges alone. The usual "
        "faults strike a healthy group: see --faults all.",
        [](const BrokerSettings& each) {
          return each.enable_controller_mode && each.all_ack_in_sync_state_set &&
                 each.min_in_sync_replicas < 2;
        });
  }

  const Files& files_;
  const Overrides& changes_;
  Deployment deployment_;
  ClusterPlan& cluster_;
  bool has_assumed_member_ = false;
};

}  // namespace

sim::StatusOr<Deployment> Assemble(const Files& files, broker::Version version,
                                   const Overrides& changes) {
  return Assembler(files, version, changes).Assemble();
}

bool AnyBroker(const ClusterPlan& cluster, const std::function<bool(const BrokerSettings&)>& test) {
  const scenarios::Plan plan{.cluster = cluster};
  return std::ranges::any_of(NodesOf(plan), [&](const scenarios::PlannedNode& node) {
    return node.kind == scenarios::NodeKind::kBroker && test(BrokerSettingsOf(plan, node));
  });
}

void AddReplicas(ClusterPlan& cluster, int replicas, std::string_view only_group) {
  for (const auto& [name, count] : BrokerGroupsOf(cluster)) {
    if (count >= replicas || (!only_group.empty() && name != only_group)) continue;
    const auto master = std::ranges::find(cluster.brokers, name, &BrokerPlan::group);
    BrokerPlan slave = *master;
    Override(slave.config, "brokerRole", "SLAVE");
    cluster.brokers.insert(master + count, replicas - count, slave);
  }
}

}  // namespace hotfire::audit
