// Steps, and the kinds of step that chaos may inject.
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/scenarios/plan/fields.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kTriggerKeys = "at when nth on";

bool IsOption(std::string_view key) {
  return std::ranges::count(Words(kTriggerKeys), key) > 0 ||
         std::ranges::any_of(kSteps, [&](const StepInfo& info) { return Takes(info.kind, key); });
}

// The one key of a step that says what it does.
const StepInfo& ActionOf(const Value& item) {
  const StepInfo* action = nullptr;
  for (const Value& entry : EntriesOf(item)) {
    const auto* info = std::ranges::find(kSteps, entry.key, &StepInfo::name);
    if (info == kSteps.end()) continue;
    if (action != nullptr) {
      entry.Refuse(fmt::format("one step cannot both {} and {}; give each its own '-'",
                               action->name, info->name));
    }
    action = info;
  }
  if (action != nullptr) return *action;
  for (const Value& entry : item.items) {
    if (IsOption(entry.key)) continue;
    entry.Refuse("unknown step " + Quote(entry.key) + KeyHint(entry, NamesOf(kSteps)));
  }
  item.Refuse("this step does nothing; give it an action, as in {at: 10s, kill: broker-a-0}");
}

void ReadOperand(const Value& value, Step& step) {
  switch (InfoOf(step.kind).operand) {
    case Operand::kNode:
    case Operand::kBroker:
      step.node = TextOf(value);
      break;
    case Operand::kSides:
    case Operand::kLink:
      for (const Value& side : ItemsOf(value)) {
        std::vector<Target>& targets = step.sides.emplace_back();
        for (const Value& target : ItemsOf(side)) targets.push_back(TextOf(target));
      }
      break;
    case Operand::kRequest:
      step.request = Fold(TextOf(value));
      break;
    case Operand::kTopic:
    case Operand::kGroup:
      step.subject = TextOf(value);
      break;
    case Operand::kErrand:
      step.subject = Fold(TextOf(value));
      break;
    case Operand::kAll:
      if (Fold(TextOf(value)) == "all") break;
      value.Refuse(fmt::format("{} takes only 'all', not {}", value.key, Quote(value.text)));
  }
}

void ReadTrigger(const Fields& fields, Step& step) {
  fields.Read("at", step.at, ParseDuration);
  fields.Read("when", step.when, TextOf);
  fields.Read("nth", step.nth, ParseCount);
  fields.Read("on", step.on, TextOf);
  if (!step.when.empty()) return;
  for (const std::string_view key : {"when", "nth", "on"}) {
    const Value* value = fields.Find(key);
    if (value != nullptr) value->Refuse(Quote(key) + " needs a fault point in 'when'");
  }
}

void ReadAmounts(const Fields& fields, Step& step) {
  if (step.kind == StepKind::kDiskError) step.share = Chance::Percent(10);
  if (step.kind == StepKind::kFillDisk) step.share = Chance::Percent(100);
  const bool has_other_effect =
      fields.Find("drift") != nullptr || fields.Find("bandwidth") != nullptr;
  if (Takes(step.kind, "by") && !has_other_effect) {
    step.by = step.kind == StepKind::kClock ? 1min : 1s;
  }
  fields.Read("for", step.lasts, ParseDuration);
  fields.Read("by", step.by, ParseSignedDuration);
  fields.Read("drift", step.drift_per_million, ParsePerMillion);
  fields.Read("rate", step.share, ParseShare);
  if (step.kind == StepKind::kResizeTopic) {
    fields.Read("to", step.count, ParseCount);
  } else if (step.kind == StepKind::kResetOffset) {
    fields.Read("to", step.by, ParseDuration);
  } else {
    fields.Read("to", step.share, ParseShare);
  }
  fields.Read("one-way", step.one_way, FlagOf);
  fields.Read("count", step.count, ParseCount);
  fields.Read("bandwidth", step.bytes_per_second, ParseBandwidth);
  if (const Value* value = fields.Find("bandwidth");
      value != nullptr && step.bytes_per_second == 0) {
    value->Refuse("bandwidth must be above 0; a partition cuts a link");
  }
}

Step ReadStep(const Value& item) {
  const StepInfo& info = ActionOf(item);
  std::vector<std::string_view> keys = Words(kTriggerKeys);
  for (const std::string_view key : Words(info.keys)) keys.push_back(key);
  keys.push_back(info.name);
  if (const Value* lasts = item.Find("for"); lasts != nullptr && !Takes(info.kind, "for")) {
    lasts->Refuse(fmt::format("{} cannot be undone, so it takes no 'for'", info.name));
  }
  const Fields fields(item, fmt::format("in the step {}", info.name), keys);
  Step step{.kind = info.kind};
  ReadOperand(*fields.Find(info.name), step);
  if (!step.subject.empty() && Takes(info.kind, "to") && fields.Find("to") == nullptr) {
    item.Refuse(fmt::format("{} needs 'to', as in 'to: {}'", info.name,
                            info.kind == StepKind::kResizeTopic ? "8" : "10s"));
  }
  ReadTrigger(fields, step);
  ReadAmounts(fields, step);
  return step;
}

}  // namespace

std::vector<Step> ReadSteps(const Value& section) {
  std::vector<Step> steps;
  for (const Value& item : ItemsOf(section)) steps.push_back(ReadStep(item));
  return steps;
}

std::vector<StepKind> ReadChaos(const Value& section) {
  std::vector<std::string_view> names = NamesOf(kSteps);
  names.emplace_back("all");
  std::vector<bool> wanted(names.size());
  for (const Value& item : ItemsOf(section)) {
    const size_t choice = ChoiceOf(item, "step", names);
    if (choice < kSteps.size() && !kSteps[choice].is_fault) {
      item.Refuse(Quote(item.text) + " is not a fault; chaos injects only those, and undoes them");
    }
    wanted[choice] = true;
  }
  // In the order of kSteps, so that the order in the file does not change the runs.
  std::vector<StepKind> kinds;
  for (const StepInfo& info : kSteps) {
    const bool named = wanted.back() || wanted[static_cast<size_t>(info.kind)];
    if (named && info.is_fault) kinds.push_back(info.kind);
  }
  return kinds;
}

}  // namespace hotfire::scenarios
