#include "hotfire/scenarios/plan/units.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <span>

#include "hotfire/scenarios/plan/text.h"

namespace hotfire::scenarios {
namespace {

using Wide = __uint128_t;

constexpr uint64_t kMostSigned = std::numeric_limits<int64_t>::max();
constexpr uint64_t kMostUnsigned = std::numeric_limits<uint64_t>::max();
constexpr uint64_t kSecond = 1'000'000;

struct Unit {
  std::string_view spellings;
  uint64_t worth;
};

constexpr auto kTimeUnits = std::to_array<Unit>({
    {"us \u00b5s \u03bcs microsecond microseconds", 1},
    {"ms msec millis millisecond milliseconds", 1'000},
    {"s sec secs second seconds", kSecond},
    {"m min mins minute minutes", 60 * kSecond},
    {"h hr hrs hour hours", 3'600 * kSecond},
    {"d day days", 86'400 * kSecond},
});

constexpr auto kByteUnits = std::to_array<Unit>({
    {"b byte bytes", 1},
    {"k kb ki kib", uint64_t{1} << 10},
    {"m mb mi mib", uint64_t{1} << 20},
    {"g gb gi gib", uint64_t{1} << 30},
    {"t tb ti tib", uint64_t{1} << 40},
});

constexpr auto kShareUnits = std::to_array<Unit>({{"ppm", 1}, {"% \uff05", 10'000}});

// What is being read, and what is wrong with it if anything is.
struct Reading {
  sim::Status Refuse() const {
    return absl::InvalidArgumentError(problem.empty()
                                          ? fmt::format("{} is not {}", Quote(text), expected)
                                          : fmt::format("{} {}", Quote(text), problem));
  }

  std::string_view text;
  std::string_view expected;
  std::string_view problem;
};

// Exactly digits / scale.
struct Decimal {
  uint64_t digits = 0;
  uint64_t scale = 1;
};

bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }

// Commas may only set thousands apart, since in 1,5 one stands for a decimal point.
bool GroupsThousands(std::string_view whole) {
  if (whole.find(',') == std::string_view::npos) return true;
  for (size_t place = 1; place <= whole.size(); ++place) {
    if ((whole[whole.size() - place] == ',') != (place % 4 == 0)) return false;
  }
  return whole[0] != '0' && whole[0] != ',';
}

std::optional<Decimal> TakeDecimal(std::string_view& rest, Reading& reading) {
  const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789_,."));
  rest = Trim(rest.substr(number.size()));
  const size_t point = std::min(number.find('.'), number.size());
  const bool one_point = number.find_first_of(".,", point + 1) == std::string_view::npos;
  if (!one_point || !GroupsThousands(number.substr(0, point))) return std::nullopt;
  if (std::ranges::none_of(number, IsDigit)) return std::nullopt;
  Wide digits = 0;
  Wide scale = 1;
  for (size_t index = 0; index < number.size(); ++index) {
    if (!IsDigit(number[index])) continue;
    digits = digits * 10 + (number[index] - '0');
    if (index > point) scale *= 10;
    if (digits > kMostUnsigned || scale > kMostUnsigned) {
      reading.problem = index > point ? "has too many digits" : "is too large";
      return std::nullopt;
    }
  }
  return Decimal{static_cast<uint64_t>(digits), static_cast<uint64_t>(scale)};
}

std::optional<uint64_t> TakeUnit(std::string_view& rest, std::span<const Unit> units) {
  const std::string_view word = rest.substr(0, rest.find_first_of("0123456789"));
  rest.remove_prefix(word.size());
  const std::string spelling = Fold(Trim(word));
  for (const Unit& unit : units) {
    if (std::ranges::count(Words(unit.spellings), spelling) > 0) return unit.worth;
  }
  return std::nullopt;
}

std::optional<uint64_t> Times(Decimal number, uint64_t worth, uint64_t most, Reading& reading) {
  const Wide product = Wide{number.digits} * worth;
  if (product / number.scale > most) {
    reading.problem = "is too large";
  } else if (product % number.scale != 0) {
    reading.problem = "has too fine a fraction";
  } else {
    return static_cast<uint64_t>(product / number.scale);
  }
  return std::nullopt;
}

// Removes a leading sign, and returns 1 or -1.
int64_t TakeSign(std::string_view& rest) {
  rest = Trim(rest);
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (!rest.starts_with(sign)) continue;
    rest = Trim(rest.substr(sign.size()));
    return sign == "+" ? 1 : -1;
  }
  return 1;
}

// One or more numbers, each with a smaller unit than the last.
std::optional<Duration> ReadTime(std::string_view rest, Reading& reading) {
  uint64_t total = 0;
  uint64_t last_unit = kMostUnsigned;
  do {
    const std::optional<Decimal> number = TakeDecimal(rest, reading);
    if (!number) return std::nullopt;
    if (rest.empty()) {
      if (number->digits == 0 && last_unit == kMostUnsigned) return Duration(0);
      reading.problem = "needs a unit: us, ms, s, m, h or d";
      return std::nullopt;
    }
    const std::optional<uint64_t> unit = TakeUnit(rest, kTimeUnits);
    if (!unit || *unit >= last_unit) return std::nullopt;
    const std::optional<uint64_t> part = Times(*number, *unit, kMostSigned - total, reading);
    if (!part) return std::nullopt;
    total += *part;
    last_unit = *unit;
  } while (!rest.empty());
  return Duration(total);
}

// A number and one of `units`. If `bare_is_one`, or for zero, the unit may be left out.
std::optional<uint64_t> ReadAmount(std::string_view rest, std::span<const Unit> units,
                                   bool bare_is_one, uint64_t most, Reading& reading) {
  rest = Trim(rest);
  const std::optional<Decimal> number = TakeDecimal(rest, reading);
  if (!number) return std::nullopt;
  const bool bare = rest.empty() && (bare_is_one || number->digits == 0);
  const std::optional<uint64_t> unit = bare ? 1 : TakeUnit(rest, units);
  if (!unit || !rest.empty()) return std::nullopt;
  // Sizes count in 1024s, so hardly any fraction of them is whole bytes, and 1.2GB is rounded.
  if (*unit % 1024 != 0) return Times(*number, *unit, most, reading);
  const Wide rounded = (Wide{number->digits} * *unit + number->scale / 2) / number->scale;
  if (rounded <= most) return static_cast<uint64_t>(rounded);
  reading.problem = "is too large";
  return std::nullopt;
}

// Removes "/s", "/10s" and the like from the end.
std::optional<Duration> TakePeriod(std::string_view& rest, Reading& reading) {
  const size_t slash = rest.find('/');
  if (slash == std::string_view::npos) return std::nullopt;
  std::string period(Trim(rest.substr(slash + 1)));
  rest = Trim(rest.substr(0, slash));
  if (period.empty()) return std::nullopt;
  if (!IsDigit(period[0]) && period[0] != '.') period.insert(0, 1, '1');
  const std::optional<Duration> time = ReadTime(period, reading);
  return time > Duration(0) ? time : std::nullopt;
}

}  // namespace

sim::StatusOr<Duration> ParseDuration(std::string_view text) {
  sim::StatusOr<Duration> time = ParseSignedDuration(text);
  if (time.ok() && *time < Duration(0)) return Reading{text, "", "is negative"}.Refuse();
  return time;
}

sim::StatusOr<Duration> ParseSignedDuration(std::string_view text) {
  Reading reading{text, "a time, such as 250ms, 90s or 1m30s"};
  const int64_t sign = TakeSign(text);
  const std::optional<Duration> time = ReadTime(text, reading);
  if (!time) return reading.Refuse();
  return sign * *time;
}

sim::StatusOr<uint64_t> ParseBytes(std::string_view text) {
  Reading reading{text, "a size, such as 256B, 4KiB or 64GiB"};
  const std::optional<uint64_t> bytes = ReadAmount(text, kByteUnits, true, kMostUnsigned, reading);
  if (!bytes) return reading.Refuse();
  return *bytes;
}

std::string FormatBytes(uint64_t bytes) {
  constexpr std::array kNames = {"B", "KiB", "MiB", "GiB", "TiB"};
  size_t unit = 0;
  for (; bytes > 0 && bytes % 1024 == 0 && unit + 1 < kNames.size(); ++unit) bytes /= 1024;
  return fmt::format("{}{}", bytes, kNames[unit]);
}

sim::StatusOr<uint64_t> ParseBandwidth(std::string_view text) {
  Reading reading{text, "a bandwidth, such as 10MiB/s"};
  const std::optional<Duration> period = TakePeriod(text, reading);
  if (!period) return reading.Refuse();
  if (text.ends_with("Kb") || text.ends_with("Mb") || text.ends_with("Gb")) {
    reading.problem = "may mean bits; give bytes, as in 10MiB/s";
    return reading.Refuse();
  }
  const std::optional<uint64_t> bytes = ReadAmount(text, kByteUnits, true, kMostUnsigned, reading);
  if (!bytes) return reading.Refuse();
  const Decimal each_microsecond{*bytes, static_cast<uint64_t>(period->count())};
  const std::optional<uint64_t> rate = Times(each_microsecond, kSecond, kMostUnsigned, reading);
  if (!rate) return reading.Refuse();
  return *rate;
}

sim::StatusOr<Rate> ParseRate(std::string_view text) {
  Reading reading{text, "a rate, such as 50/s, 1/min or 3/10s"};
  const std::optional<Duration> period = TakePeriod(text, reading);
  if (!period) return reading.Refuse();
  const std::optional<Decimal> number = TakeDecimal(text, reading);
  if (!number || !text.empty()) return reading.Refuse();
  // 2.5/s is 5 in each 2 s.
  const uint64_t common = std::gcd(number->digits, number->scale);
  const std::optional<uint64_t> micros =
      Times({number->scale / common}, period->count(), kMostSigned, reading);
  if (!micros) return reading.Refuse();
  return Rate{number->digits / common, Duration(*micros)};
}

std::string FormatRate(Rate rate) {
  const bool each_second = rate.period == std::chrono::seconds(1);
  return fmt::format("{}/{}", rate.messages, each_second ? "s" : sim::ToString(rate.period));
}

sim::StatusOr<Chance> ParseShare(std::string_view text) {
  const sim::StatusOr<int64_t> share = ParsePerMillion(text);
  if (!share.ok()) return share.status();
  if (*share < 0 || *share > Chance::kCertain) return Reading{text, "from 0% to 100%"}.Refuse();
  return Chance{static_cast<uint32_t>(*share)};
}

sim::StatusOr<int64_t> ParsePerMillion(std::string_view text) {
  Reading reading{text, "a percentage, such as 88% or 0.5%"};
  const int64_t sign = TakeSign(text);
  const std::optional<uint64_t> parts = ReadAmount(text, kShareUnits, false, kMostSigned, reading);
  if (!parts) return reading.Refuse();
  return sign * static_cast<int64_t>(*parts);
}

std::string FormatPercent(int64_t per_million) {
  const uint64_t size = per_million < 0 ? -static_cast<uint64_t>(per_million) : per_million;
  std::string text = fmt::format("{}.{:04}", size / 10'000, size % 10'000);
  while (text.back() == '0') text.pop_back();
  if (text.back() == '.') text.pop_back();
  return fmt::format("{}{}%", per_million < 0 ? "-" : "", text);
}

sim::StatusOr<uint64_t> ParseCount(std::string_view text) {
  Reading reading{text, "a whole number, 0 or more"};
  text = Trim(text);
  const std::optional<Decimal> number = TakeDecimal(text, reading);
  // Where a point sets thousands apart, 1.000 is not 1.
  if (!number || !text.empty() || number->scale != 1) return reading.Refuse();
  return number->digits;
}

sim::StatusOr<double> ParseNumber(std::string_view text) {
  Reading reading{text, "a number, 0 or more"};
  text = Trim(text);
  const std::optional<Decimal> number = TakeDecimal(text, reading);
  if (!number || !text.empty()) return reading.Refuse();
  return static_cast<double>(number->digits) / static_cast<double>(number->scale);
}

}  // namespace hotfire::scenarios
