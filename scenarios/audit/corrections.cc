#include "hotfire/scenarios/audit/corrections.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "hotfire/broker/config/conf_file.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::audit {
namespace {

using namespace std::chrono_literals;
using broker::ConfType;
using scenarios::Fold;
using scenarios::Trim;
using scenarios::Words;

std::string Letters(std::string_view text) {
  std::string letters = Fold(text);
  std::erase_if(letters, [](char letter) { return !absl::ascii_isalnum(letter); });
  return letters;
}

bool Mentions(std::string_view key, std::string_view words) {
  const std::string folded = Fold(key);
  return std::ranges::any_of(Words(words),
                             [&](std::string_view word) { return folded.find(word) != key.npos; });
}

// With a unit that fits the key, or with separators.
std::optional<uint64_t> Amount(std::string_view key, std::string_view text) {
  if (text.ends_with('%') || text.ends_with('L')) text.remove_suffix(1);
  if (const auto count = scenarios::ParseCount(text); count.ok()) return *count;
  if (Mentions(key, "size bytes gap")) {
    const auto bytes = scenarios::ParseBytes(Fold(text) + (Fold(text).ends_with('b') ? "" : "b"));
    return bytes.ok() ? std::optional(*bytes) : std::nullopt;
  }
  const auto time = scenarios::ParseDuration(text);
  if (!time.ok() || !Mentions(key, "time interval period sec")) return std::nullopt;
  if (key == "fileReservedTime") return *time / 1h;
  return Mentions(key, "sec") ? *time / 1s : *time / 1ms;
}

// Also a product, as Apache's source has them: 1024 * 1024 * 4.
std::optional<std::string> MeantNumber(std::string_view key, std::string_view text, uint64_t most) {
  uint64_t product = 1;
  for (size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find('*', begin), text.size());
    const std::optional<uint64_t> factor = Amount(key, Trim(text.substr(begin, end - begin)));
    if (!factor) return std::nullopt;
    product = static_cast<uint64_t>(std::min<__uint128_t>(__uint128_t{product} * *factor, most));
  }
  return std::to_string(product);
}

std::string_view ChoicesOf(std::string_view key) {
  if (key == "flushDiskType") return "ASYNC_FLUSH SYNC_FLUSH";
  return key == "brokerRole" ? "ASYNC_MASTER SYNC_MASTER SLAVE" : "PULL POP";
}

std::optional<std::string> MeantChoice(std::string_view key, std::string_view text) {
  const std::vector<std::string_view> choices = Words(ChoicesOf(key));
  if (const auto near = MeantName(text, choices)) return std::string(*near);
  for (const std::string_view choice : choices) {
    if (!text.empty() && Fold(choice).starts_with(Fold(text))) return std::string(choice);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string_view> MeantName(std::string_view typed,
                                          std::span<const std::string_view> names) {
  const std::string letters = Letters(typed);
  std::optional<std::string_view> nearest;
  size_t bound = 1 + std::min<size_t>(letters.size() / 5, 2);
  for (const std::string_view name : names) {
    if (letters.size() >= name.size() + bound) continue;
    if (const size_t distance = scenarios::Distance(letters, Letters(name)); distance < bound) {
      nearest = name;
      bound = distance;
    }
  }
  return nearest;
}

std::optional<std::string> MeantValue(std::string_view key, ConfType type,
                                      std::string_view written) {
  std::string_view text = Trim(broker::AsMeant(written, type));
  if (type == ConfType::kText) return std::string(text);
  text = Trim(text.substr(0, std::min(text.find("//"), text.find(';'))));
  const size_t begin = std::min(text.find_first_not_of("= \"'"), text.size());
  text = text.substr(begin, text.find_last_not_of(",\"'") + 1 - begin);
  if (type == ConfType::kChoice) return MeantChoice(key, text);
  if (type == ConfType::kFlag) {
    if (MeantName(text, Words("true yes y on 1 enabled ture"))) return "true";
    if (MeantName(text, Words("false no n off 0 disabled"))) return "false";
    return std::nullopt;
  }
  if (text == "-1") return "-1";
  return MeantNumber(key, text, type == ConfType::kInt ? INT32_MAX : INT64_MAX);
}

}  // namespace hotfire::audit
