// `conf`: real broker.conf files, as the brokers of a Plan.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "hotfire/broker/config/conf_file.h"
#include "hotfire/scenarios/plan/conf_notes.h"
#include "hotfire/scenarios/plan/fields.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios {
namespace {

using broker::ConfLine;
using broker::ConfStatus;

struct Conf {
  const Value* item;
  std::string path;  // Fit for a message.
  broker::ConfFile file;

  [[noreturn]] void Refuse(std::string_view cause) const {
    item->Refuse(fmt::format("{}: {}", path, cause));
  }
};

Conf Load(const Value& item, const std::filesystem::path& folder, broker::Version version) {
  const std::filesystem::path path = folder / TextOf(item);
  Conf conf{&item, Escape(path.string(), 1000)};
  const sim::StatusOr<std::string> text = ReadStart(path, limits::kFileBytes + 1);
  if (!text.ok()) conf.Refuse(sim::MessageOf(text.status()));
  if (text->size() > limits::kFileBytes) {
    conf.Refuse("the file is larger than the limit of " + FormatBytes(limits::kFileBytes));
  }
  sim::StatusOr<broker::ConfFile> file = broker::ReadConfFile(*text, version);
  if (!file.ok()) item.Refuse(fmt::format("{}:{}", conf.path, sim::MessageOf(file.status())));
  conf.file = *std::move(file);
  const auto ignored = [](const ConfLine& line) { return line.status == ConfStatus::kIgnored; };
  if (!conf.file.lines.empty() && std::ranges::all_of(conf.file.lines, ignored)) {
    conf.Refuse("it holds none of Apache's keys; is it a broker.conf?");
  }
  return conf;
}

// Refuses what cannot be simulated, and notes what would surprise the file's author.
void Review(const Conf& conf, ConfContext& context) {
  std::vector<std::string>& notes = context.notes;
  std::set<std::string_view> seen;
  std::string ignored;
  for (const ConfLine& line : conf.file.lines) {
    if (std::ranges::count(context.overridden, line.key) > 0) continue;
    const std::string setting =
        fmt::format("{}:{}: {} {}", conf.path, line.line, Escape(line.key), Quote(line.written));
    if (line.prevents_run) {
      conf.item->Refuse(
          fmt::format("{} is not supported: {}; to run without it, use 'config' or --set", setting,
                      line.reason));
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

// `members` are in the order of their ids.
void CheckGroup(const std::vector<const Conf*>& members) {
  const Conf* before = nullptr;
  for (const Conf* conf : members) {
    const broker::ConfFile& file = conf->file;
    if (file.has_controller) continue;  // It gives the ids and the roles.
    if (file.is_slave && file.broker_id <= 0) {
      conf->Refuse("a slave's brokerId must be above 0, or Apache does not start");
    }
    if (before == nullptr && file.is_slave) {
      conf->Refuse(
          fmt::format("the group {} has no master; add the file of one with that "
                      "brokerName",
                      Quote(file.broker_name)));
    }
    if (before != nullptr && before->file.broker_id == file.broker_id) {
      conf->Refuse(fmt::format(
          "it and {} are both {} of {}", before->path,
          file.is_slave ? fmt::format("slave {}", file.broker_id) : "the master, by brokerRole,",
          Quote(file.broker_name)));
    }
    before = conf;
  }
}

// A brokerName may be any text, or missing. A node's name cannot.
std::string NodeNameFor(std::string_view broker_name, const std::set<std::string>& taken) {
  std::string name(broker_name.substr(0, std::min<size_t>(broker_name.find(' '), 100)));
  std::ranges::replace_if(name, std::not_fn(FitsName), '_');
  for (int count = 1; name.find_first_not_of('_') == name.npos || taken.contains(name); ++count) {
    name = BrokerGroupsOf({.groups = count}).back().name;
  }
  return name;
}

}  // namespace

std::vector<BrokerPlan> ReadConf(const Value& section, broker::Version version,
                                 ConfContext& context) {
  if (ItemsOf(section).size() > limits::kNodes) {
    section.Refuse(fmt::format("more than the limit of {} nodes", limits::kNodes));
  }
  std::vector<Conf> confs;
  for (const Value& item : ItemsOf(section)) {
    Review(confs.emplace_back(Load(item, context.folder, version)), context);
  }
  // Without a brokerName Apache takes the host's, so each such file is a group of its own.
  std::map<std::pair<std::string, size_t>, std::vector<const Conf*>> groups;
  std::set<std::string> taken;
  for (const Conf& conf : confs) {
    const std::string& name = conf.file.broker_name;
    groups[{name, name.empty() ? groups.size() : 0}].push_back(&conf);
    taken.insert(name);
  }
  std::vector<BrokerPlan> brokers;
  for (auto& [key, members] : groups) {
    std::ranges::sort(members, {},
                      [](const Conf* conf) { return std::pair(conf->file.broker_id, conf); });
    CheckGroup(members);
    taken.erase(key.first);
    const std::string name = NodeNameFor(key.first, taken);
    taken.insert(name);
    if (name != key.first) {
      context.notes.push_back(
          fmt::format("{}: its group is called {} here", members[0]->path, name));
    }
    context.names[name].broker = key.first;
    for (const ConfLine& line : members[0]->file.lines) {
      if (line.key == "brokerClusterName") context.names[name].cluster = line.effective;
    }
    for (const Conf* conf : members) brokers.push_back({name, conf->file.settings});
  }
  return brokers;
}

}  // namespace hotfire::scenarios
