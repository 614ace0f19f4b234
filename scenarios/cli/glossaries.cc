#include "hotfire/scenarios/cli/glossaries.h"

#include <algorithm>

#include "hotfire/broker/config/settings.h"
#include "hotfire/scenarios/plan/errands.h"
#include "hotfire/scenarios/plan/library.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/sites.h"
#include "hotfire/scenarios/plan/steps.h"

namespace hotfire::cli {

Entries LibraryEntries() {
  Entries entries;
  for (const auto& [name, text] : scenarios::Library()) {
    std::string about = scenarios::ParseScenario(text, name).value().about;
    std::ranges::replace(about, '\n', ' ');
    about.erase(about.find_last_not_of(' ') + 1);
    entries.push_back({std::string(name), about});
  }
  return entries;
}

std::vector<reports::Glossary> Glossaries() {
  return {{"scenarios", LibraryEntries()},
          {"steps", EntriesFrom(scenarios::kSteps)},
          {"errands", EntriesFrom(scenarios::kErrands)},
          {"fault-points", EntriesFrom(scenarios::SiteNames(sim::SiteKind::kFaultPoint))},
          {"probes", EntriesFrom(scenarios::SiteNames(sim::SiteKind::kProbe))},
          {"invariants", EntriesFrom(model::kInvariants)},
          {"excuses", EntriesFrom(model::kExcuses)},
          {"settings", EntriesFrom(broker::BrokerSettings::Keys())}};
}

}  // namespace hotfire::cli
