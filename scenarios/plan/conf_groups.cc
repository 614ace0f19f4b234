#include "hotfire/scenarios/plan/conf_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "hotfire/scenarios/plan/conf_notes.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/read_start.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios {
namespace {

sim::Status Refusal(const Conf& conf, std::string_view cause) {
  return absl::InvalidArgumentError(fmt::format("{}: {}", conf.path, cause));
}

sim::Status CheckGroup(const ConfGroup& group) {
  const Conf* before = nullptr;
  for (const Conf* conf : group.members) {
    const broker::ConfFile& file = conf->file;
    if (file.has_controller) continue;  // It gives the ids and the roles.
    if (file.is_slave && file.broker_id <= 0) {
      return Refusal(*conf, "a slave's brokerId must be above 0, or Apache does not start");
    }
    if (before != nullptr && before->file.broker_id == file.broker_id) {
      return Refusal(*conf, fmt::format("it and {} are both {} of {}", before->path,
                                        file.is_slave ? fmt::format("slave {}", file.broker_id)
                                                      : "the master, by brokerRole,",
                                        Quote(group.name)));
    }
    before = conf;
  }
  return {};
}

// A brokerName may be any text, or missing. A node's name cannot.
std::string NodeNameFor(const std::string& broker_name, const std::set<std::string>& taken) {
  const bool is_secret = Redacted({0, "brokerName", broker_name}).written == kHidden;
  std::string name = broker_name.substr(0, is_secret ? 0 : std::min(broker_name.find(' '), 100UL));
  std::ranges::replace_if(name, std::not_fn(FitsName), '_');
  const auto is_unfit = [&] {
    return name.find_first_not_of('_') == name.npos || taken.contains(name) ||
           std::ranges::count(Words("admin namesrv controller"), name) > 0;
  };
  for (int count = 1; is_unfit(); ++count) name = BrokerGroupsOf({.groups = count}).back().name;
  return name;
}

}  // namespace

std::optional<broker::Version> ParseVersion(std::string_view text) {
  const std::string version = Fold(text) + ".";
  if (version.find_first_not_of("0123456789.x") != std::string::npos) return std::nullopt;
  if (version.starts_with("4.9.")) return broker::Version::k4_9;
  if (version.starts_with("5.")) return broker::Version::k5;
  return std::nullopt;
}

sim::StatusOr<Conf> LoadConf(const std::string& path, broker::Version version,
                             broker::KeyFinder find) {
  Conf conf{Escape(path, 1000)};
  const sim::StatusOr<std::string> text = ReadStart(path, limits::kFileBytes + 1);
  if (!text.ok()) return Refusal(conf, sim::MessageOf(text.status()));
  if (text->size() > limits::kFileBytes) {
    return Refusal(conf, "the file is larger than the limit of " + FormatBytes(limits::kFileBytes));
  }
  sim::StatusOr<broker::ConfFile> file = broker::ReadConfFile(*text, version, find);
  if (!file.ok()) {
    return absl::InvalidArgumentError(
        fmt::format("{}:{}", conf.path, sim::MessageOf(file.status())));
  }
  conf.file = *std::move(file);
  return conf;
}

sim::StatusOr<std::vector<ConfGroup>> GroupConfs(std::span<const Conf> confs) {
  // Without a brokerName Apache takes the host's, so each such file is a group of its own.
  std::map<std::pair<std::string, size_t>, std::vector<const Conf*>> by_name;
  std::set<std::string> taken;
  for (const Conf& conf : confs) {
    const std::string& name = conf.file.broker_name;
    by_name[{name, name.empty() ? by_name.size() : 0}].push_back(&conf);
    taken.insert(name);
  }
  std::vector<ConfGroup> groups;
  for (auto& [key, members] : by_name) {
    std::ranges::sort(members, {},
                      [](const Conf* conf) { return std::pair(conf->file.broker_id, conf); });
    taken.erase(key.first);
    const ConfGroup& group = groups.emplace_back(NodeNameFor(key.first, taken), members);
    taken.insert(group.name);
    if (sim::Status status = CheckGroup(group); !status.ok()) return status;
  }
  return groups;
}

}  // namespace hotfire::scenarios
