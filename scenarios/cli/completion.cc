#include "hotfire/scenarios/cli/completion.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/broker/config/settings.h"
#include "hotfire/scenarios/audit/faults.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/glossaries.h"
#include "hotfire/scenarios/plan/errands.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/sites.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/serve/order.h"

namespace hotfire::cli {
namespace {

using scenarios::Words;
using WordList = std::span<const std::string_view>;

struct Offer {
  Entries entries;
  std::string_view paths = "none";
  std::string_view kept;  // The start of the typed word, which stands before each entry.
};

Offer OfferFor(std::string_view value) {
  if (value == "SCENARIO" || value == "REPRO") return {LibraryEntries(), "files"};
  if (value == "CONF" || value == "FILE" || value == "HISTORY") return {{}, "files"};
  if (value == "DIR") return {{}, "folders"};
  if (value == "INVARIANT") return {EntriesFrom(model::kInvariants)};
  if (value == "FAULTS") return {EntriesFrom(audit::kFaults)};
  if (value == "VERSION") return {EntriesFrom(Words("4.9 5"))};
  if (value == "ROLE") return {EntriesFrom(Words("namesrv broker controller"))};
  if (value == "SHELL") return {EntriesFrom(ShellScripts())};
  if (value == "WHAT") return {EntriesFrom(Glossaries())};
  if (value != "KEY=VALUE") return {};
  Entries keys = EntriesFrom(broker::BrokerSettings::Keys());
  for (auto& key : keys) key.name += '=';
  return {keys};
}

// ctl's words are the server's to read, so its definition lacks them.
Offer OfferForOrder(WordList before) {
  if (before.empty()) {
    Entries orders = EntriesFrom(scenarios::kSteps);
    for (const serve::OwnOrder& order : serve::kOwnOrders) {
      orders.push_back({std::string(order.name), std::string(order.meaning)});
    }
    return {orders};
  }
  if (before.back() == "--when") {
    return {EntriesFrom(scenarios::SiteNames(sim::SiteKind::kFaultPoint))};
  }
  const auto* step = std::ranges::find(scenarios::kSteps, before[0], &scenarios::StepInfo::name);
  if (step == scenarios::kSteps.end() || before.size() > 1) return {};
  if (step->operand == scenarios::Operand::kRequest) return {EntriesFrom(scenarios::kRequestKinds)};
  if (step->operand == scenarios::Operand::kErrand) return {EntriesFrom(scenarios::kErrands)};
  return {};
}

std::string KeysOfOrder(std::string_view name) {
  for (const scenarios::StepInfo& step : scenarios::kSteps) {
    if (step.name == name) return fmt::format("when nth on {}", step.keys);
  }
  const auto* own = std::ranges::find(serve::kOwnOrders, name, &serve::OwnOrder::name);
  return std::string(own == serve::kOwnOrders.end() ? "" : own->keys);
}

// Empty unless `word` is an option that takes a value.
std::string_view ValueOf(const Syntax& command, std::string_view word) {
  const auto found = std::ranges::find(command.options, word, &Syntax::Option::name);
  return found == command.options.end() ? std::string_view() : found->value;
}

// The words that are neither the command's options nor their values.
std::vector<std::string_view> OperandsIn(const Syntax& command, WordList words) {
  std::vector<std::string_view> operands;
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    const std::string_view name = word.substr(0, word.find('='));
    if (std::ranges::count(command.options, name, &Syntax::Option::name) == 0) {
      operands.push_back(word);
    } else if (!ValueOf(command, word).empty()) {
      ++index;
    }
  }
  return operands;
}

Offer OfferIn(const Syntax& command, WordList before, std::string_view typed) {
  if (std::ranges::count(before, "--") > 0) return {{}, "files"};
  std::string_view value = before.empty() ? "" : ValueOf(command, before.back());
  size_t start = 0;
  if (value.empty() && typed.starts_with("--") && typed.find('=') != typed.npos) {
    value = ValueOf(command, typed.substr(0, typed.find('=')));
    start = typed.find('=') + 1;
  }
  if (!value.empty()) {
    Offer offer = OfferFor(value);
    offer.kept = typed.substr(0, std::max(start, typed.rfind(',') + 1));
    return offer;
  }
  const std::vector<std::string_view> operands = OperandsIn(command, before);
  const bool is_ctl = command.name == "ctl";
  if (typed.starts_with('-')) {
    Entries options = EntriesFrom(command.options);
    const std::string keys = is_ctl && !operands.empty() ? KeysOfOrder(operands[0]) : "";
    for (const std::string_view key : Words(keys)) options.push_back({fmt::format("--{}", key)});
    return {options};
  }
  if (is_ctl) return OfferForOrder(operands);
  if (!command.commands.empty()) return {EntriesFrom(command.commands)};
  if (!operands.empty() && !command.operand_repeats) return {};
  return OfferFor(command.name == "serve" ? "SCENARIO" : command.operand);
}

}  // namespace

std::string Complete(const Syntax& program, const std::vector<std::string_view>& words) {
  const std::string_view typed = words.back();
  const WordList before = WordList(words).first(words.size() - 1);
  Offer offer;
  if (before.empty()) {
    offer = OfferIn(program, before, typed);
  } else if (const auto command = std::ranges::find(program.commands, before[0], &Syntax::name);
             command != program.commands.end()) {
    offer = OfferIn(*command, before.subspan(1), typed);
  }
  std::string lines = fmt::format("{}\n", offer.paths);
  for (const auto& [name, meaning] : offer.entries) {
    if (!name.starts_with(typed.substr(offer.kept.size()))) continue;
    lines += fmt::format("{}{}\t{}\n", offer.kept, name, meaning);
  }
  return lines;
}

ExitStatus PrintCompletionScript(const Arguments& arguments) {
  const std::vector<ShellScript> scripts = ShellScripts();
  const auto script = std::ranges::find(scripts, arguments.subject, &ShellScript::name);
  if (script == scripts.end()) {
    Complain(fmt::format("unknown shell {}{}", scenarios::Quote(arguments.subject),
                         scenarios::Hint(arguments.subject, scenarios::NamesOf(scripts))));
    return ExitStatus::kBadInput;
  }
  Print(stdout, script->text);
  return ExitStatus::kHeld;
}

}  // namespace hotfire::cli
