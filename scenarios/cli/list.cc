// hotfire list: the names that scenarios and options can use.
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/config/settings.h"
#include "hotfire/reports/json.h"
#include "hotfire/reports/terminal.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/plan/errands.h"
#include "hotfire/scenarios/plan/library.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/sites.h"
#include "hotfire/scenarios/plan/steps.h"

namespace hotfire::cli {
namespace {

using reports::Glossary;

Glossary Scenarios() {
  Glossary glossary{"scenarios"};
  for (const auto& [name, text] : scenarios::Library()) {
    std::string about = scenarios::ParseScenario(text, name).value().about;
    std::ranges::replace(about, '\n', ' ');
    about.erase(about.find_last_not_of(' ') + 1);
    glossary.entries.push_back({std::string(name), about});
  }
  return glossary;
}

Glossary Names(const char* title, const std::vector<std::string_view>& names) {
  Glossary glossary{title};
  for (const std::string_view name : names) glossary.entries.push_back({std::string(name)});
  return glossary;
}

template <typename Table>
Glossary Terms(const char* title, const Table& table) {
  Glossary glossary{title};
  for (const auto& term : table) {
    glossary.entries.push_back({std::string(term.name), std::string(term.meaning)});
  }
  return glossary;
}

}  // namespace

ExitStatus List(const Arguments& arguments) {
  const std::vector<Glossary> all = {
      Scenarios(),
      Terms("steps", scenarios::kSteps),
      Terms("errands", scenarios::kErrands),
      Names("fault-points", scenarios::SiteNames(sim::SiteKind::kFaultPoint)),
      Names("probes", scenarios::SiteNames(sim::SiteKind::kProbe)),
      Terms("invariants", model::kInvariants),
      Terms("excuses", model::kExcuses),
      Names("settings", broker::BrokerSettings::Keys())};
  std::span<const Glossary> chosen = all;
  if (const std::string& subject = arguments.subject; !subject.empty()) {
    const auto found = std::ranges::find(all, subject, &Glossary::name);
    if (found == all.end()) {
      Complain(fmt::format("there is no list of '{}'{}", subject,
                           scenarios::Hint(subject, scenarios::NamesOf(all))));
      return ExitStatus::kBadInput;
    }
    chosen = {found, 1};
  }
  Print(stdout, arguments.json ? ToJson(chosen) : ToText(chosen));
  return ExitStatus::kHeld;
}

}  // namespace hotfire::cli
