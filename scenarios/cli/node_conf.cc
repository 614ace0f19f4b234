#include "hotfire/scenarios/cli/node_conf.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "hotfire/broker/config/server_keys.h"
#include "hotfire/scenarios/plan/conf_notes.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/read_start.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::cli {
namespace {

using broker::ConfLine;
using broker::ConfStatus;
using scenarios::Escape;
using scenarios::Quote;
using scenarios::SurpriseOf;

template <typename... Values>
sim::Status Mistake(fmt::format_string<Values...> format, Values&&... values) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Values>(values)...));
}

// Empty unless no server may run with the line.
std::string_view WhyRefused(const ConfLine& line) {
  // A simulation can pass over these. A real server that did would be open to all.
  if (AsksForProtection(line.key, line.effective)) return kNoProtection;
  if (!line.prevents_run) return "";
  if (line.key == "enableControllerInNamesrv") return "'node controller' takes the same file";
  return line.reason;
}

// Empty unless the line is one that Apache follows and `node` does not.
std::string_view WhyPassedOver(const ConfLine& line) {
  const std::string_view key = line.key;
  if (line.status == ConfStatus::kIgnored) return "";
  if (key.starts_with("storePath") || key.ends_with("StorePath") || key.ends_with("StorePaths") ||
      key == "kvConfigPath") {
    return "all files are under --store";
  }
  if (key == "bindAddress") return "only --listen says where to listen";
  if (key == "haMasterAddress") return "a slave learns of its master from the nameservers";
  if (key.starts_with("fetch") && line.effective == "true") return "no address is looked up";
  return "";
}

sim::StatusOr<std::string> ReadText(const std::string& path) {
  sim::StatusOr<std::string> text = scenarios::ReadStart(path, scenarios::limits::kFileBytes + 1);
  if (!text.ok()) return Mistake("{}: {}", path, sim::MessageOf(text.status()));
  if (text->size() <= scenarios::limits::kFileBytes) return text;
  return Mistake("{}: the file is larger than the limit of {}", path,
                 scenarios::FormatBytes(scenarios::limits::kFileBytes));
}

// One more line of the file, where the last line for a key counts.
sim::StatusOr<std::string> LineFor(std::string_view setting) {
  const size_t equals = setting.find('=');
  const std::string_view key = scenarios::Trim(setting.substr(0, equals));
  if (equals == setting.npos || key.empty() || !std::ranges::all_of(key, scenarios::FitsName) ||
      setting.find_first_of("\\\r\n") != setting.npos) {
    return Mistake("--set: expected KEY=VALUE, not {}", Quote(setting));
  }
  // The blank line ends any line that the file leaves continued.
  return fmt::format("\n\n{}={}", key, scenarios::Trim(setting.substr(equals + 1)));
}

// What the file gets a note for is a mistake on the command line.
sim::Status CheckOverride(const ConfLine& line, Role role) {
  if (line.status == ConfStatus::kIgnored) {
    return Mistake(
        "--set: this server has no setting {}{}", Quote(line.key),
        role == Role::kBroker ? scenarios::Hint(line.key, broker::BrokerSettings::Keys()) : "");
  }
  const std::string surprise = SurpriseOf(line);
  if (surprise.empty()) return absl::OkStatus();
  return Mistake("--set: {} {} {}", line.key, Quote(line.written), surprise);
}

// The last `overrides` lines are those of --set.
sim::Status Review(NodeConf& conf, const std::string& path, size_t overrides, Role role) {
  const std::vector<ConfLine>& lines = conf.file.lines;
  const auto first_override = lines.end() - static_cast<ptrdiff_t>(overrides);
  std::set<std::string_view> unknown;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const auto later = std::max(line + 1, first_override);
    if (std::ranges::count(later, lines.end(), line->key, &ConfLine::key) > 0) continue;
    const bool overrides_file = line >= first_override;
    const ConfLine shown = scenarios::Redacted(*line);
    const std::string setting =
        fmt::format("{}: {} {}", overrides_file ? "--set" : fmt::format("{}:{}", path, line->line),
                    Escape(shown.key), Quote(shown.written));
    if (overrides_file) {
      if (sim::Status status = CheckOverride(*line, role); !status.ok()) return status;
    }
    if (const std::string_view why = WhyRefused(*line); !why.empty()) {
      return Mistake("{} is not supported: {}; to run without it, override it with --set", setting,
                     why);
    }
    if (const std::string_view why = WhyPassedOver(*line); !why.empty()) {
      conf.notes.push_back(fmt::format("{} is ignored: {}", setting, why));
    } else if (const std::string surprise = SurpriseOf(shown); !surprise.empty()) {
      conf.notes.push_back(fmt::format("{} {}", setting, surprise));
    } else if (line->status == ConfStatus::kIgnored) {
      unknown.insert(line->key);
    }
  }
  std::string keys;
  for (const std::string_view key : unknown) keys.append(keys.empty() ? "" : ", ").append(key);
  if (keys.empty()) return absl::OkStatus();
  // Only a broker's keys are all known here.
  const std::string_view why =
      role == Role::kBroker ? "Apache ignores keys that it lacks" : "these have no effect here";
  conf.notes.push_back(fmt::format("{}: {}: {}", path, why, Escape(keys, 400)));
  return absl::OkStatus();
}

}  // namespace

bool AsksForProtection(std::string_view key, std::string_view value) {
  constexpr auto kProtections = std::to_array<std::string_view>(
      {"aclEnable", "authenticationEnabled", "authorizationEnabled", "useTLS"});
  return std::ranges::count(kProtections, key) > 0 && value == "true";
}

std::string NodeConf::operator[](std::string_view key) const {
  const auto line = std::ranges::find(file.lines, key, &ConfLine::key);
  return line == file.lines.end() ? "" : line->effective;
}

sim::StatusOr<NodeConf> ReadNodeConf(const Arguments& arguments, Role role) {
  const std::string release = arguments.rocketmq.value_or("5");
  if (release != "5" && release != "4.9") {
    return Mistake("--rocketmq: expected 4.9 or 5, not {}", Quote(release));
  }
  const broker::Version version = release == "5" ? broker::Version::k5 : broker::Version::k4_9;
  const std::string path = arguments.conf.value_or("");
  sim::StatusOr<std::string> text = arguments.conf ? ReadText(path) : std::string();
  if (!text.ok()) return text.status();
  for (const std::string& setting : arguments.settings) {
    const sim::StatusOr<std::string> line = LineFor(setting);
    if (!line.ok()) return line.status();
    text->append(*line);
  }
  constexpr std::array kKeysByRole = {broker::FindNameserverKey, broker::FindConfKey,
                                      broker::FindControllerKey};
  sim::StatusOr<broker::ConfFile> file =
      broker::ReadConfFile(*text, version, kKeysByRole[static_cast<size_t>(role)]);
  if (!file.ok()) return Mistake("{}:{}", path, sim::MessageOf(file.status()));

  NodeConf conf{*std::move(file), broker::BrokerSettings::DefaultsOf(version)};
  sim::Status status = Review(conf, path, arguments.settings.size(), role);
  for (const auto& [key, value] : conf.file.settings) status.Update(conf.settings.Set(key, value));
  if (!status.ok()) return status;
  return conf;
}

}  // namespace hotfire::cli
