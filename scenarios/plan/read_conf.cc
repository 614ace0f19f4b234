// `conf`: real broker.conf files, as the brokers of a Plan.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "hotfire/scenarios/plan/conf_groups.h"
#include "hotfire/scenarios/plan/conf_notes.h"
#include "hotfire/scenarios/plan/fields.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::scenarios {
namespace {

using broker::ConfLine;
using broker::ConfStatus;

Conf Load(const Value& item, const std::filesystem::path& folder, broker::Version version) {
  sim::StatusOr<Conf> conf = LoadConf(folder / TextOf(item), version);
  if (!conf.ok()) item.Refuse(std::string(sim::MessageOf(conf.status())));
  const auto ignored = [](const ConfLine& line) { return line.status == ConfStatus::kIgnored; };
  if (!conf->file.lines.empty() && std::ranges::all_of(conf->file.lines, ignored)) {
    item.Refuse(conf->path + ": it holds none of Apache's keys; is it a broker.conf?");
  }
  return *std::move(conf);
}

// Refuses what cannot be simulated, and notes what would surprise the file's author.
void Review(const Value& item, const Conf& conf, ConfContext& context) {
  std::vector<std::string>& notes = context.notes;
  std::set<std::string> seen;
  std::string ignored;
  for (const ConfLine& plain : conf.file.lines) {
    if (std::ranges::count(context.overridden, plain.key) > 0) continue;
    const ConfLine line = Redacted(plain);
    const std::string setting =
        fmt::format("{}:{}: {} {}", conf.path, line.line, Escape(line.key), Quote(line.written));
    if (line.prevents_run) {
      item.Refuse(fmt::format("{} is not supported: {}; to run without it, use 'config' or --set",
                              setting, line.reason));
    }
    if (const std::string surprise = SurpriseOf(line); !surprise.empty()) {
      notes.push_back(fmt::format("{} {}", setting, surprise));
    } else if (line.status == ConfStatus::kIgnored && seen.insert(line.key).second) {
      ignored += (ignored.empty() ? "" : ", ") + line.key;
    }
  }
  if (ignored.empty()) return;
  notes.push_back(
      fmt::format("{}: Apache ignores keys that it lacks: {}", conf.path, Escape(ignored, 400)));
}

}  // namespace

std::vector<BrokerPlan> ReadConf(const Value& section, broker::Version version,
                                 ConfContext& context) {
  if (ItemsOf(section).size() > limits::kNodes) {
    section.Refuse(fmt::format("more than the limit of {} nodes", limits::kNodes));
  }
  std::vector<Conf> confs;
  for (const Value& item : ItemsOf(section)) {
    Review(item, confs.emplace_back(Load(item, context.folder, version)), context);
  }
  const sim::StatusOr<std::vector<ConfGroup>> groups = GroupConfs(confs);
  if (!groups.ok()) section.Refuse(std::string(sim::MessageOf(groups.status())));
  std::vector<BrokerPlan> brokers;
  for (const ConfGroup& group : *groups) {
    const auto& [path, file] = *group.members[0];
    if (group.lacks_master()) {
      section.Refuse(
          fmt::format("{}: the group {} has no master; add the file of one with that brokerName",
                      path, Quote(group.name)));
    }
    if (group.name != file.broker_name) {
      context.notes.push_back(fmt::format("{}: its group is called {} here", path, group.name));
    }
    context.names[group.name] = {file.broker_name,
                                 file.Effective("brokerClusterName").value_or("")};
    for (const Conf* conf : group.members) brokers.push_back({group.name, conf->file.settings});
  }
  return brokers;
}

}  // namespace hotfire::scenarios
