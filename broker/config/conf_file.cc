#include "hotfire/broker/config/conf_file.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include "hotfire/broker/config/conf_keys.h"
#include "hotfire/broker/config/conf_syntax.h"
#include "hotfire/broker/config/placeholders.h"
#include "hotfire/broker/config/settings.h"

namespace hotfire::broker {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// As String.trim.
std::string_view Trimmed(std::string_view text) {
  const auto blank = [](unsigned char letter) { return letter <= ' '; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string Upper(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = absl::ascii_toupper(letter);
  return upper;
}

// As Integer.parseInt or Long.parseLong, and written out again.
template <typename Number>
std::optional<std::string> JavaNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return fmt::format("{}", number);
}

int64_t NumberOf(std::string_view digits) {
  int64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

// What the key's setter is given. If nothing, the default stays.
std::optional<std::string> Convert(std::string_view name, ConfType type, std::string_view value,
                                   bool trims) {
  if (type == ConfType::kInt) return JavaNumber<int32_t>(value);
  if (type == ConfType::kLong) return JavaNumber<int64_t>(value);
  if (type == ConfType::kFlag) return Upper(value) == "TRUE" ? "true" : "false";
  if (trims) value = Trimmed(value);
  const bool chosen = value == Upper(value) && BrokerSettings().Set(name, value).ok();
  if (type == ConfType::kChoice && !chosen) return std::nullopt;
  return std::string(value);
}

std::string_view WithoutComment(std::string_view value, ConfType type) {
  const size_t comment =
      type == ConfType::kText ? std::min(value.find(" #"), value.find("\t#")) : value.find('#');
  return value.substr(0, comment);
}

// Whether `effective` is what a person who reads `value` expects.
bool IsAsMeant(std::string_view value, ConfType type, std::string_view effective) {
  const std::string_view meant = AsMeant(value, type);
  if (type == ConfType::kText) return meant == effective;
  if (type == ConfType::kInt || type == ConfType::kLong) {
    return JavaNumber<int64_t>(meant) == effective;
  }
  return Upper(meant) == Upper(effective);
}

std::string_view WhyMisread(std::string_view value, ConfType type) {
  if (WithoutComment(value, type) != value) return "a comment needs a line of its own";
  if (Trimmed(value) != value) return "it ends in white space";
  if (type == ConfType::kFlag) return "anything but 'true' is false";
  if (type == ConfType::kChoice) return "it must be one of the key's values, in capitals";
  return JavaNumber<int64_t>(value) ? "it does not fit in 32 bits" : "it is not a whole number";
}

// The value in effect, for the numbers that Apache bounds or rounds as it uses them.
std::string Bounded(std::string_view name, const std::string& value) {
  const int64_t number = NumberOf(value);
  BrokerSettings settings;
  settings.disk_max_used_space_ratio = number;
  settings.disk_space_clean_forcibly_ratio = number;
  settings.disk_space_warning_level_ratio = number;
  const BrokerSettings::Marks marks = settings.DiskMarks();
  const std::map<std::string_view, int64_t> bounded = {
      {"diskMaxUsedSpaceRatio", marks.expire},
      {"diskSpaceCleanForciblyRatio", marks.force},
      {"diskSpaceWarningLevelRatio", marks.refuse},
      {"registerNameServerPeriod", std::clamp<int64_t>(number, 10'000, 60'000)}};
  const auto found = bounded.find(name);
  return found == bounded.end() ? value : fmt::format("{}", found->second);
}

// String.split drops empty parts at the end.
std::string_view WithoutLast(std::string_view text, char separator) {
  return text.substr(0, text.find_last_not_of(separator) + 1);
}

bool IsListOfHours(std::string_view text) {
  text = WithoutLast(text, ';');
  for (size_t begin = 0, end = 0; begin <= text.size(); begin = end + 1) {
    end = std::min(text.find(';', begin), text.size());
    if (!JavaNumber<int32_t>(text.substr(begin, end - begin))) return false;
  }
  return true;
}

std::string_view WhyRefused(std::string_view feature) {
  if (feature == "enableDLegerCommitLog") return "this version cannot simulate DLedger";
  if (feature == "transientStorePoolEnable") {
    return "this version cannot simulate the transient pool, with which a kill loses messages too";
  }
  return "this version cannot simulate it";
}

void Unsupport(ConfLine& line, std::string_view reason, bool prevents_run) {
  line.status = ConfStatus::kUnsupported;
  line.reason = reason;
  line.prevents_run = prevents_run;
}

class Reader {
 public:
  Reader(const std::vector<Property>& properties, Version version, KeyFinder find)
      : version_(version), find_(find) {
    for (const Property& property : properties) last_[property.key] = &property;
    file_.broker_name = Taken("brokerName");
    file_.is_slave = Taken("brokerRole") == "SLAVE";
    // Without a controller, the role decides who is master.
    file_.has_controller = Taken("enableControllerMode") == "true";
    keeps_id_ = file_.is_slave || file_.has_controller;
    file_.broker_id = keeps_id_ ? NumberOf(Taken("brokerId")) : 0;
    for (const Property& property : properties) {
      Add(property);
      // As after a Windows path that ends in its separator.
      for (const Property& joined : property.joined) {
        if (find_(joined.key, version_)) Add(joined, true);
      }
    }
    if (!IsListOfHours(Taken("deleteWhen"))) {
      file_.settings.emplace_back("fileReservedTime", "1000000");
      file_.settings.emplace_back("cleanFileForciblyEnable", "false");
    }
  }

  ConfFile file() && { return std::move(file_); }

 private:
  // What Apache's field holds once the whole file is read.
  std::string Taken(std::string_view name) const {
    const std::optional<ConfKey> key = find_(name, version_);
    if (!key) return "";
    const auto found = last_.find(name);
    if (found == last_.end()) return std::string(key->fallback);
    return Convert(name, key->type, found->second->value,
                   VersionTraits::Of(version_).trims_settings)
        .value_or(std::string(key->fallback));
  }

  void Add(const Property& property, bool is_joined = false) {
    const bool marked = property.line == 1 && property.key.starts_with(kByteOrderMark);
    const std::string name = property.key.substr(marked ? kByteOrderMark.size() : 0);
    if (marked && (name.starts_with('#') || name.starts_with('!'))) return;
    if (marked && name.empty() && property.value.empty()) return;
    ConfLine& line = file_.lines.emplace_back(ConfLine{property.line, name, property.written});
    const std::optional<ConfKey> key = find_(name, version_);
    if (!key) {
      line.status = ConfStatus::kIgnored;
      line.is_placeholder = IsDirective(name);
      if (line.is_placeholder) Unsupport(line, "it is a line of an unrendered template", true);
      return;
    }
    const std::string taken = name == "brokerId" && !keeps_id_ ? "0" : Taken(name);
    line.effective = Bounded(name, taken);
    if (key->bearing == Bearing::kNone) line.status = ConfStatus::kIrrelevant;
    const Property* last = marked || is_joined ? nullptr : last_.at(name);
    // A placeholder can begin as a comment does.
    const std::string_view meant = AsMeant(property.value, key->type);
    line.is_placeholder = (marked || last == &property) &&
                          IsPlaceholder(name, meant.empty() ? property.value : meant);
    if (line.is_placeholder) {
      if (key->bearing != Bearing::kNone) Unsupport(line, "it is an unrendered placeholder", true);
      return;
    }
    if (!IsAsMeant(property.value, key->type, line.effective)) {
      line.status = ConfStatus::kMisread;
      if (marked) {
        line.reason =
            "the file's byte order mark becomes part of its first key; save it without one";
      } else if (is_joined) {
        line.reason = "the file's previous line ends in a backslash, which swallows this one";
      } else if (last != &property) {
        line.reason = fmt::format("line {} overrides it", last->line);
      } else if (IsAsMeant(property.value, key->type, taken)) {
        line.reason = "Apache keeps it within bounds";
      } else if (name == "brokerId" && !keeps_id_) {
        line.reason = "a broker whose brokerRole is not SLAVE has id 0";
      } else {
        line.reason = WhyMisread(property.value, key->type);
        if (name == "namesrvAddr") line.reason += ", or the broker starts only with the option -n";
      }
    }
    if (last == &property) Apply(*key, line);
  }

  // A broker that is always a slave never uses the pool, and nor does 4.9's under SYNC_FLUSH.
  bool IsIdle(std::string_view feature) const {
    return feature == "transientStorePoolEnable" &&
           ((file_.is_slave && !file_.has_controller) ||
            (version_ == Version::k4_9 && Taken("flushDiskType") == "SYNC_FLUSH"));
  }

  void Apply(const ConfKey& key, ConfLine& line) {
    std::string_view value = line.effective;
    if (line.key == "deleteWhen" && !IsListOfHours(value)) {
      line.status = ConfStatus::kMisread;
      line.reason = "it is not a list of hours, so each cleanup fails and no log is ever deleted";
      return;
    }
    if (line.key == "deleteWhen") value = WithoutLast(value, ';');
    if (line.key == "messageDelayLevel") value = WithoutLast(value, ' ');
    const sim::Status status = BrokerSettings().Set(line.key, value);
    if (status.ok()) {
      file_.settings.emplace_back(line.key, value);
    } else if (!absl::IsNotFound(status)) {
      const std::string_view message = sim::MessageOf(status);
      Unsupport(line, fmt::format("here {}", message.substr(0, message.find(", not '"))), true);
    } else if (key.bearing == Bearing::kFeature && value != key.fallback && !IsIdle(line.key)) {
      Unsupport(line, WhyRefused(line.key), true);
    } else if (key.bearing == Bearing::kDetail && value != key.fallback) {
      Unsupport(line, fmt::format("the simulation keeps to its default, {}", key.fallback), false);
    }
  }

  Version version_;
  KeyFinder find_;
  std::map<std::string_view, const Property*> last_;  // By key.
  bool keeps_id_ = false;
  ConfFile file_;
};

}  // namespace

std::optional<std::string> ConfFile::Effective(std::string_view key) const {
  const auto line = std::ranges::find(lines, key, &ConfLine::key);
  if (line == lines.end() || line->status == ConfStatus::kIgnored) return std::nullopt;
  return line->effective;
}

std::string_view AsMeant(std::string_view value, ConfType type) {
  return Trimmed(WithoutComment(value, type));
}

sim::StatusOr<ConfFile> ReadConfFile(std::string_view text, Version version, KeyFinder find) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return absl::InvalidArgumentError(
        "1: the file is UTF-16, in which Apache finds none of its keys; save it as UTF-8");
  }
  if (text.substr(0, 4).find('\0') != text.npos) {
    return absl::InvalidArgumentError(
        "1: the file is UTF-16, UTF-32 or no text at all, so Apache finds none of its keys; save "
        "it as UTF-8");
  }
  const sim::StatusOr<std::vector<Property>> properties = ReadProperties(text);
  if (!properties.ok()) return properties.status();
  return Reader(*properties, version, find).file();
}

}  // namespace hotfire::broker
