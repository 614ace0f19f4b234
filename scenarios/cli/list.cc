// hotfire list: the names that scenarios and options can use.
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/reports/json.h"
#include "hotfire/reports/terminal.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/glossaries.h"
#include "hotfire/scenarios/plan/nearest.h"

namespace hotfire::cli {

ExitStatus List(const Arguments& arguments) {
  const std::vector<reports::Glossary> all = Glossaries();
  std::span<const reports::Glossary> chosen = all;
  if (const std::string& subject = arguments.subject; !subject.empty()) {
    const auto found = std::ranges::find(all, subject, &reports::Glossary::name);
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
