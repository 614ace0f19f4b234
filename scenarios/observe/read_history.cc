#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "hotfire/scenarios/observe/format.h"
#include "hotfire/scenarios/observe/history_file.h"
#include "hotfire/scenarios/observe/json_line.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/units.h"
#include "hotfire/sim/world/trace.h"

namespace hotfire::scenarios {
namespace {

using observed::Event;
using observed::Kind;
using Member = JsonLine::Member;
using Type = Member::Type;

constexpr size_t kLongestLine = 1 << 20;
constexpr size_t kMostLines = 20'000'000;
constexpr size_t kMostBrokers = 256;
constexpr std::string_view kFirstLine = R"({"type":"history","format":1})";

struct Mistake {
  std::string cause;
};

[[noreturn]] void Refuse(const Member& member, std::string_view takes) {
  const char* quote = member.type == Type::kString ? "\"" : "";
  throw Mistake{
      fmt::format("'{}' takes {}, not {}{:.60}{}", member.key, takes, quote, member.text, quote)};
}

[[noreturn]] void RefuseName(std::string_view what, std::string_view name,
                             std::span<const std::string_view> known) {
  throw Mistake{fmt::format("{} '{:.60}'{}", what, name, Hint(name.substr(0, 60), known))};
}

template <typename Number>
std::optional<Number> ParseWhole(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

int64_t IntegerOf(const Member& member, int64_t most) {
  std::string_view text = member.text;
  if (text.ends_with(".0")) text.remove_suffix(2);  // As a data frame writes a column with gaps.
  const std::optional<int64_t> number = ParseWhole<int64_t>(text);
  if (!number || *number < 0 || *number > most) {
    Refuse(member, fmt::format("a whole number from 0 to {}", most));
  }
  return *number;
}

Duration TimeOf(const Member& member) {
  constexpr double kLatest = std::chrono::duration<double, std::milli>(kLatestTime).count();
  if (const auto millis = ParseWhole<double>(member.text)) {
    if (*millis >= 0 && *millis <= kLatest) return Duration(std::llround(*millis * 1'000));
  } else if (const auto time = ParseDuration(member.text); time.ok() && *time <= kLatestTime) {
    return *time;
  }
  Refuse(member, R"(milliseconds, or a time such as "1.5s")");
}

bool TruthOf(const Member& member) {
  if (member.text != "true" && member.text != "false") Refuse(member, "true or false");
  return member.text == "true";
}

// A key that is null is absent, and a note is for people.
bool IsIgnored(const Member& member) {
  return member.type == Type::kNull || member.key == "type" || member.key == "note";
}

class Reader {
 public:
  Reader() { DeriveContract(history_.brokers.emplace_back()).IgnoreError(); }

  void Take(std::string_view text, uint32_t number) {
    if (const sim::Status status = line_.Parse(text); !status.ok()) {
      throw Mistake{std::string(sim::MessageOf(status))};
    }
    const Member* type = line_.Find("type");
    if (!begun_ && (type == nullptr || type->text != "history")) {
      throw Mistake{fmt::format("a history must begin with {}", kFirstLine)};
    }
    if (type == nullptr) throw Mistake{"the line has no 'type'"};
    if (type->text == "history") return TakeHead();
    if (type->text == "settings") return TakeSettings();
    if (type->text == "end") {
      ended_ = true;
      return;
    }
    const auto known = std::ranges::find(LineTypes(), type->text, &LineType::name);
    if (known != LineTypes().end()) {
      return TakeEvent(static_cast<Kind>(known - LineTypes().begin()), *known, number);
    }
    std::vector<std::string_view> names = NamesOf(LineTypes());
    names.insert(names.end(), {"history", "settings", "end"});
    RefuseName("there is no type", type->text, names);
  }

  observed::History Finish() && {
    if (!begun_) throw Mistake{fmt::format("the file is empty; a history begins {}", kFirstLine)};
    if (history_.served && !ended_) {
      throw Mistake{R"(the file is cut off: 'serve' ends it with {"type":"end"})"};
    }
    if (!history_.served && history_.ids.size() == 1) {
      throw Mistake{"the history is empty: no message is sent or received, so nothing is judged"};
    }
    Sort(history_);
    return std::move(history_);
  }

 private:
  void TakeHead() {
    static constexpr auto kKeys =
        std::to_array<std::string_view>({"format", "drained", "served", "cut_short", "require"});
    if (std::exchange(begun_, true)) throw Mistake{"a second history begins here"};
    const Member* format = line_.Find("format");
    if (format != nullptr && ParseWhole<double>(format->text) != kHistoryFormat) {
      throw Mistake{
          fmt::format("this program reads format {}, not {:.20}", kHistoryFormat, format->text)};
    }
    for (const Member& member : line_.members()) {
      if (IsIgnored(member)) continue;
      if (std::ranges::count(kKeys, member.key) == 0) {
        RefuseName("'history' has no key", member.key, kKeys);
      }
      if (member.key == "drained") history_.drained = TruthOf(member);
      if (member.key == "served") history_.served = TruthOf(member);
      if (member.key == "cut_short") history_.cut_short = TruthOf(member);
      if (member.key == "require") TakeRequirements(member.text);
    }
    if (format == nullptr) throw Mistake{"'history' needs 'format'"};
  }

  void TakeRequirements(std::string_view list) {
    Scenario scenario;
    while (!list.empty()) {
      const std::string_view name = list.substr(0, list.find(','));
      const sim::Status status = ApplyRequirement(scenario, name);
      if (!status.ok()) throw Mistake{std::string(sim::MessageOf(status))};
      list.remove_prefix(std::min(list.size(), name.size() + 1));
    }
    history_.require = scenario.plan.require;
  }

  void TakeSettings() {
    const Member* named = line_.Find("broker");
    const observed::Name name =
        named == nullptr || IsIgnored(*named) ? 0 : history_.names.Add(named->text);
    std::vector<observed::Broker>& brokers = history_.brokers;
    auto broker = std::ranges::find(brokers, name, &observed::Broker::name);
    if (broker == brokers.end()) {
      if (brokers.size() > kMostBrokers) {
        throw Mistake{fmt::format("a history may have {} broker groups", kMostBrokers)};
      }
      broker = brokers.insert(broker, observed::Broker(brokers.front()));
      broker->name = name;
    }
    const std::vector<std::string_view> keys = broker::BrokerSettings::Keys();
    for (const Member& member : line_.members()) {
      if (IsIgnored(member) || &member == named) continue;
      if (member.key == "replicas") {
        broker->replicas = std::max(1, static_cast<int32_t>(IntegerOf(member, INT32_MAX)));
        continue;
      }
      if (std::ranges::count(keys, member.key) == 0) {
        RefuseName("there is no broker setting", member.key, keys);
      }
      Override(broker->config, member.key, member.text);
    }
    const sim::Status status = DeriveContract(*broker);
    if (!status.ok()) throw Mistake{std::string(sim::MessageOf(status))};
  }

  void TakeEvent(Kind kind, const LineType& type, uint32_t number) {
    Event event{.at = history_.events.empty() ? Duration(0) : history_.events.back().at,
                .line = number,
                .kind = kind};
    for (const Member& member : line_.members()) {
      if (IsIgnored(member)) continue;
      const auto key = std::ranges::find(type.keys, member.key, &HistoryKey::name);
      if (key == type.keys.end()) {
        RefuseName(fmt::format("'{}' has no key", type.name), member.key, NamesOf(type.keys));
      }
      std::visit([&](auto field) { Set(type, member, event.*field); }, key->field);
    }
    for (const HistoryKey& key : std::span(type.keys).first(type.required)) {
      if (!key.IsSetIn(event)) throw Mistake{fmt::format("'{}' needs '{}'", type.name, key.name)};
    }
    if (event.until != observed::kNoTime && event.until < event.at) {
      throw Mistake{
          fmt::format("'{}' is earlier than 'at'", kind == Kind::kSend ? "answered" : "until")};
    }
    if (kind != Kind::kFault) {
      FillInBroker(event);
    } else if (std::ranges::count(FaultKinds(), history_.names[event.label]) == 0) {
      RefuseName("there is no fault", history_.names[event.label], FaultKinds());
    }
    history_.events.push_back(event);
  }

  // Unless it says otherwise, an event is on the broker that its message was last sent to.
  void FillInBroker(Event& event) {
    brokers_of_ids_.resize(history_.ids.size());
    observed::Name& sent_to = brokers_of_ids_[event.id];
    if (event.broker == 0) event.broker = sent_to != 0 ? sent_to : default_broker_;
    if (event.kind == Kind::kSend) sent_to = event.broker;
  }

  template <typename T>
  void Set(const LineType& type, const Member& member, T& field) {
    if constexpr (std::is_same_v<T, observed::Name>) {
      if (member.type == Type::kBoolean) Refuse(member, "a name");
      field = (member.key == "id" ? history_.ids : history_.names).Add(member.text);
    } else if constexpr (std::is_same_v<T, uint64_t>) {
      field = sim::HashBytes(member.text) | 1;
    } else if constexpr (std::is_same_v<T, Duration>) {
      field = TimeOf(member);
    } else if constexpr (std::is_same_v<T, bool>) {
      field = TruthOf(member);
    } else if constexpr (std::is_same_v<T, observed::Result>) {
      field = ResultOf(type, member);
    } else {
      field = static_cast<T>(IntegerOf(member, sizeof(T) == 4 ? INT32_MAX : kLargestOffset));
    }
  }

  static observed::Result ResultOf(const LineType& type, const Member& member) {
    std::vector<std::string_view> names;
    for (const observed::Result result : type.results) {
      const std::string_view name = kResultNames[static_cast<size_t>(result)];
      if (name == member.text) return result;
      names.push_back(name);
    }
    RefuseName(fmt::format("'{}' has no {}", type.name, member.key), member.text, names);
  }

  observed::History history_;
  observed::Name default_broker_ = history_.names.Add("broker-a");
  std::vector<observed::Name> brokers_of_ids_;
  JsonLine line_;
  bool begun_ = false;
  bool ended_ = false;
};

}  // namespace

sim::StatusOr<observed::History> ReadHistory(std::istream& in, std::string_view file) {
  Reader reader;
  std::string buffer(kLongestLine + 1, '\0');
  uint32_t number = 0;
  try {
    while (in.peek() != std::istream::traits_type::eof()) {
      if (++number > kMostLines) throw Mistake{"a history may have 20,000,000 lines"};
      if (!in.getline(buffer.data(), std::ssize(buffer))) throw Mistake{"the line is over 1 MiB"};
      std::string_view text(buffer.data(), in.gcount() - (in.eof() ? 0 : 1));
      if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
      if (text.find_first_not_of(" \t\r") != text.npos) reader.Take(text, number);
    }
    if (in.bad()) throw Mistake{"it cannot be read"};
    return std::move(reader).Finish();
  } catch (const Mistake& mistake) {
    return absl::InvalidArgumentError(
        fmt::format("{}:{}: {}", file, std::max(number, 1U), mistake.cause));
  }
}

}  // namespace hotfire::scenarios
