// What a scenario requires of each run and expects of a sweep.
#include <algorithm>

#include "hotfire/scenarios/plan/fields.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/sites.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios {
namespace {

void CheckQuantity(const Value& entry) {
  std::vector<std::string> quantities;
  quantities.reserve(model::kCountFields.size());
  for (const auto& count : model::kCountFields) quantities.emplace_back(count.name);
  for (const auto& excuse : model::kExcuses) {
    quantities.emplace_back("excused.").append(excuse.name);
  }
  for (const std::string_view probe : SiteNames(sim::SiteKind::kProbe)) {
    quantities.emplace_back("probe.").append(probe);
  }
  if (std::ranges::count(quantities, entry.key) > 0) return;
  const std::vector<std::string_view> known(quantities.begin(), quantities.end());
  entry.Refuse("unknown count, excuse or probe " + Quote(entry.key) + Hint(entry.key, known));
}

Expectation ReadBound(const std::string& quantity, const Value& value) {
  std::string_view text = TextOf(value);
  Expectation expectation{.quantity = quantity, .comparison = '='};
  if (text.find_first_of("<>=") == 0) {
    expectation.comparison = text[0];
    text.remove_prefix(text.starts_with("==") ? 2 : 1);
  }
  const sim::StatusOr<double> number = ParseNumber(text);
  if (!number.ok()) {
    value.Refuse(quantity + " takes <, > or = and a number, as in \">1000\", not " +
                 Quote(value.text));
  }
  expectation.value = *number;
  return expectation;
}

}  // namespace

std::vector<model::Invariant> ReadRequirements(const Value& section) {
  const std::vector<std::string_view> names = NamesOf(model::kInvariants);
  std::vector<model::Invariant> invariants;
  for (const Value& item : ItemsOf(section)) {
    invariants.push_back(static_cast<model::Invariant>(ChoiceOf(item, "invariant", names)));
  }
  return invariants;
}

std::vector<Expectation> ReadExpectations(const Value& section) {
  std::vector<Expectation> expectations;
  for (const Value& entry : EntriesOf(section)) {
    CheckQuantity(entry);
    if (ItemsOf(entry).empty()) entry.Refuse(Quote(entry.key) + " has no value");
    for (const Value& bound : ItemsOf(entry)) expectations.push_back(ReadBound(entry.key, bound));
  }
  return expectations;
}

}  // namespace hotfire::scenarios
