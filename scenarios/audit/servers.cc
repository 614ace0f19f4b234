#include "hotfire/scenarios/audit/servers.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "hotfire/reports/text.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/topology.h"

namespace hotfire::audit {
namespace {

// The distinct entries of lists such as "a:9876;b:9876".
size_t CountEntries(const std::vector<Conf>& confs, std::string_view keys) {
  std::set<std::string> entries;
  for (const Conf& conf : confs) {
    for (const std::string_view key : scenarios::Words(keys)) {
      const std::string value = conf.file.Effective(key).value_or("");
      const std::string list(broker::AsMeant(value, broker::ConfType::kText));
      const std::vector<std::string> parts = absl::StrSplit(list, absl::ByAnyChar(";,"));
      for (const std::string& part : parts) entries.emplace(scenarios::Trim(part));
    }
  }
  return entries.size() - entries.count("");
}

void CountNameservers(const Files& files, Deployment& deployment) {
  const size_t embedding = std::ranges::count_if(files.controllers, [](const Conf& conf) {
    return conf.file.Effective("enableControllerInNamesrv") == "true";
  });
  const size_t named =
      std::max(CountEntries(files.brokers, "namesrvAddr"), files.nameservers.size() + embedding);
  deployment.cluster.nameservers =
      static_cast<int>(std::clamp<size_t>(named, 1, scenarios::limits::kNameservers));
  if (named > 0) return;
  deployment.assumptions.emplace_back("No file has a namesrvAddr, so there is one nameserver.");
}

void CountControllers(const Files& files, Deployment& deployment) {
  ClusterPlan& cluster = deployment.cluster;
  const size_t count =
      std::max({CountEntries(files.brokers, "controllerAddr"),
                CountEntries(files.controllers, "controllerDLegerPeers jRaftInitConf"),
                files.controllers.size()});
  // An even count tolerates no more failures than the odd one below it.
  cluster.controllers =
      count == 0 ? 3 : (static_cast<int>(std::min<size_t>(count, 5)) - 1) / 2 * 2 + 1;
  if (std::cmp_not_equal(count, cluster.controllers)) {
    deployment.assumptions.push_back(fmt::format("The files name {}, and the runs have {}.",
                                                 reports::Counted(count, "controller"),
                                                 cluster.controllers));
  }
  // With no such file, `config` holds only what --set changes.
  if (files.controllers.empty() && std::ranges::count(cluster.config, "enableElectUncleanMaster",
                                                      &Overrides::value_type::first) == 0) {
    deployment.assumptions.emplace_back(
        "No file is a controller's, so enableElectUncleanMaster is false.");
  }
}

}  // namespace

void CountServers(const Files& files, Deployment& deployment) {
  CountNameservers(files, deployment);
  if (ControllersOf(deployment.cluster) > 0) {
    CountControllers(files, deployment);
  } else if (!files.controllers.empty()) {
    deployment.notes.emplace_back("No broker is in controller mode, so controllers do nothing.");
  }
}

}  // namespace hotfire::audit
