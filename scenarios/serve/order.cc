#include "hotfire/scenarios/serve/order.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/scenarios/plan/fields.h"
#include "hotfire/scenarios/plan/limits.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/sections.h"
#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"
#include "hotfire/scenarios/serve/setup.h"

namespace hotfire::serve {
namespace {

using scenarios::Fields;
using scenarios::Value;
using scenarios::Words;

constexpr std::string_view kOptions =
    "at when nth on for by to rate drift count bandwidth one-way patience group topic";

bool IsAmong(std::string_view list, std::string_view word) {
  return std::ranges::count(Words(list), word) > 0;
}

// What stands in brackets is one word, whatever spaces it holds.
std::vector<std::string> Split(std::string_view text) {
  std::vector<std::string> words(1);
  int depth = 0;
  for (const char letter : text) {
    depth += static_cast<int>(letter == '[') - static_cast<int>(letter == ']');
    if (depth > 0 || (letter != ' ' && letter != '\t')) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

Value Text(std::string_view key, std::string_view text) {
  return {.kind = Value::Kind::kText, .key = std::string(key), .text = std::string(text)};
}

// The two steps on several nodes take "[[a, b], [c]]", or "a,b c" with a word for each side.
Value SidesOf(const std::string& key, std::span<const std::string> words) {
  Value sides{.kind = Value::Kind::kList, .key = key};
  for (const std::string& word : words) {
    const std::string list = word.starts_with('[') ? word : "[" + word + "]";
    sides.items.push_back(scenarios::ReadDocument(fmt::format("{}: {}", key, list)).items.at(0));
  }
  const bool is_whole = words.size() == 1 && (words[0].starts_with('[') || key == "slow-link");
  return is_whole ? sides.items[0] : sides;
}

Value EntryOf(const std::string& key, std::span<const std::string> words) {
  if (key == "partition" || key == "slow-link") return SidesOf(key, words);
  const std::string text = absl::StrJoin(words, " ");
  if (!text.empty()) return Text(key, text);
  if (key == "heal") return Text(key, "all");
  return key == "one-way" ? Text(key, "true") : Value{.key = key};
}

// A key is "--for", "for:" or "for", and its value follows it, after '=' or as further words.
Value ReadWords(std::string_view text) {
  std::vector<std::pair<std::string, std::vector<std::string>>> entries;
  for (std::string word : Split(text)) {
    if (word.ends_with(',')) word.pop_back();
    const size_t begin = word.starts_with("--") ? 2 : 0;
    const size_t end = std::min(word.find_first_of("=:"), word.size());
    const std::string key = scenarios::Fold(word.substr(begin, std::max(begin, end) - begin));
    const bool may_be_bare =
        !entries.empty() &&
        (!entries.back().second.empty() || IsAmong("redeliver heal one-way", entries.back().first));
    if (entries.empty() || begin > 0 || end < word.size() ||
        (may_be_bare && IsAmong(kOptions, key))) {
      entries.push_back({key, {}});
      word.erase(0, end + 1);
    }
    if (!word.empty()) entries.back().second.push_back(word);
  }
  Value map{.kind = Value::Kind::kMap};
  for (const auto& [key, words] : entries) {
    if (map.Find(key) != nullptr) map.Refuse(scenarios::Quote(key) + " is given twice");
    map.items.push_back(EntryOf(key, words));
  }
  return map;
}

Value ReadMap(std::string_view text) {
  const bool is_yaml =
      text.starts_with('{') || text.starts_with("- ") || text.find('\n') != text.npos;
  if (!is_yaml) return ReadWords(text);
  const Value document = scenarios::ReadDocument(text);
  if (ItemsOf(document).size() != 1) document.Refuse("give one step at a time");
  return ItemsOf(document)[0];
}

Fields FieldsOf(const Value& map, std::string_view order) {
  std::vector<std::string_view> keys =
      Words(std::ranges::find(kOwnOrders, order, &OwnOrder::name)->keys);
  keys.insert(keys.begin(), order);
  return {map, fmt::format("in {}", order), keys};
}

AdvanceOrder ReadAdvance(const Value& map) {
  const Fields fields = FieldsOf(map, "advance");
  if (ItemsOf(*fields.Find("advance")).empty())
    map.Refuse("advance needs a time, as in 'advance 2h'");
  AdvanceOrder order;
  fields.Read("advance", order.span, scenarios::ParseDuration);
  fields.Read("patience", order.patience, scenarios::ParseDuration);
  if (order.span > scenarios::limits::kDuration) map.Refuse("advance takes at most 30 days");
  if (order.patience > scenarios::limits::kDelay) map.Refuse("patience must be from 0s to 1h");
  return order;
}

RedeliverOrder ReadRedeliver(const Value& map) {
  const Fields fields = FieldsOf(map, "redeliver");
  RedeliverOrder order;
  if (const Value& operand = *fields.Find("redeliver"); !ItemsOf(operand).empty()) {
    if (TextOf(operand) != "all") order.group = operand.text;
  }
  fields.Read("group", order.group, scenarios::TextOf);
  fields.Read("topic", order.topic, scenarios::TextOf);
  return order;
}

scenarios::Step ReadStep(const Value& map, const scenarios::Plan& plan) {
  std::vector<std::string_view> names = scenarios::NamesOf(scenarios::kSteps);
  const auto is_step = [&](const Value& entry) { return std::ranges::count(names, entry.key) > 0; };
  if (!EntriesOf(map).empty() && std::ranges::none_of(map.items, is_step)) {
    std::ranges::copy(scenarios::NamesOf(kOwnOrders), std::back_inserter(names));
    const std::string& name = map.items[0].key;
    map.Refuse("unknown step " + scenarios::Quote(name) + scenarios::Hint(name, names));
  }
  if (map.Find("at") != nullptr) map.Refuse("ctl fires a step now, so it takes no 'at'");
  scenarios::Step step = scenarios::ReadSteps({.kind = Value::Kind::kList, .items = {map}}).at(0);
  if (const std::optional<std::string> flaw = Prepare(step, plan)) map.Refuse(*flaw);
  return step;
}

}  // namespace

sim::StatusOr<Order> ReadOrder(std::string_view text, const scenarios::Plan& plan) try {
  if (!scenarios::IsUtf8(text)) return absl::InvalidArgumentError("the step is not UTF-8 text");
  text = scenarios::Trim(text);
  if (text.empty()) return absl::InvalidArgumentError("no step is given; try 'status'");
  const Value map = ReadMap(text);
  if (map.Find("advance") != nullptr) return ReadAdvance(map);
  if (map.Find("redeliver") != nullptr) return ReadRedeliver(map);
  if (map.Find("status") == nullptr) return ReadStep(map, plan);
  FieldsOf(map, "status");  // Refuses any other key.
  return StatusOrder{};
} catch (const scenarios::Mistake& mistake) {
  return absl::InvalidArgumentError(mistake.cause);
}

}  // namespace hotfire::serve
