#include "hotfire/scenarios/audit/lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "hotfire/scenarios/audit/corrections.h"
#include "hotfire/scenarios/audit/roles.h"
#include "hotfire/scenarios/audit/versions.h"
#include "hotfire/scenarios/plan/conf_notes.h"
#include "hotfire/scenarios/plan/text.h"

namespace hotfire::audit {
namespace {

using broker::Bearing;
using broker::ConfKey;
using broker::ConfLine;
using broker::ConfStatus;
using broker::Version;
using reports::AuditLine;
using scenarios::kHidden;

// In the order of ConfStatus.
constexpr std::array kStatuses = {"applied", "misread", "ignored", "irrelevant", "unsupported"};

// Takes apart a line that Java splits in the wrong place: one that a shell script or a YAML list
// would have, an indented one after a byte order mark, or one with a separator or a space of full
// width.
void Resplit(std::string_view& key, std::string_view& value) {
  if (key.empty() || key == "export" || key == "set" || key == "-") {
    const size_t end = std::min(value.find_first_of("=:"), value.size());
    key = value.substr(0, end);
    value.remove_prefix(std::min(end + 1, value.size()));
  }
  for (const std::string_view separator : {"\uff1d", "\uff1a"}) {
    if (value.starts_with(separator)) value.remove_prefix(separator.size());
    const size_t end = key.find(separator);
    if (end == key.npos) continue;
    if (value.empty()) value = key.substr(end + separator.size());
    key = key.substr(0, end);
  }
}

class Accountant {
 public:
  Accountant(const Conf& conf, Version version, bool of_broker)
      : conf_(conf),
        version_(version),
        find_(of_broker ? broker::FindConfKey : FindServerKey),
        names_(of_broker ? ConfKeyNames(version)
                         : scenarios::Words("enableElectUncleanMaster notifyBrokerRoleChanged")) {
    for (const ConfLine& line : conf.file.lines) last_[line.key] = &line;
  }

  AuditLine Account(const ConfLine& plain) const {
    const ConfLine line = scenarios::Redacted(plain);
    AuditLine account{conf_.path,   line.line,      line.key,
                      line.written, line.effective, kStatuses[static_cast<size_t>(line.status)],
                      line.reason};
    account.leads = line.status == ConfStatus::kMisread || line.status == ConfStatus::kUnsupported;
    if (line.status == ConfStatus::kMisread) account.corrected = Correct(line);
    if (line.status == ConfStatus::kIgnored) Explain(line, account);
    if (line.status == ConfStatus::kIrrelevant && line.is_placeholder) {
      account.reason = "it is an unrendered placeholder";
    }
    return account;
  }

 private:
  std::string Correct(const ConfLine& line) const {
    if (IsOverridden(line)) {
      return fmt::format("#{}={}", line.key, line.written);
    }
    const bool keeps_id = conf_.file.is_slave || conf_.file.has_controller;
    if (line.key == "brokerId" && !keeps_id) return "brokerRole=SLAVE";
    std::string value = ValueFor(line.key, line.written).value_or(line.effective);
    // The fault lies before the line: a byte order mark, or a backslash.
    if (line.reason.starts_with("the file's")) return line.key + "=" + value;
    // The value is well formed, so it is out of bounds.
    if (value == line.written) value = line.effective;
    if (line.key == "deleteWhen" && value == line.written) value = "04";
    return line.key + "=" + value;
  }

  bool IsOverridden(const ConfLine& line) const { return last_.at(line.key)->line != line.line; }

  std::optional<std::string> ValueFor(std::string_view name, std::string_view written) const {
    if (written == kHidden) return std::string(kHidden);
    return MeantValue(name, find_(name, version_)->type, written);
  }

  // Says why Apache has no such key, and whether one that matters was meant.
  void Explain(const ConfLine& line, AuditLine& account) const {
    account.reason = fmt::format("Apache {} has no such key", ReleaseOf(version_));
    if (const std::optional<ConfKey> key = find_(line.key, OtherThan(version_))) {
      account.reason += fmt::format(", but {} has", ReleaseOf(OtherThan(version_)));
      account.leads = key->bearing != Bearing::kNone;
      return;
    }
    if (const std::optional<ConfKey> key = FindServerKey(line.key, Version::k5)) {
      account.reason = "it belongs in the file of a nameserver or a controller";
      account.leads = key->bearing != Bearing::kNone;
      return;
    }
    std::string_view typed = line.key;
    std::string_view written = line.written;
    // These are meant as comments, and do no harm.
    if (typed.starts_with("//") || typed.starts_with(';')) return;
    Resplit(typed, written);
    const std::optional<std::string_view> name = MeantName(typed, names_);
    if (!name) {
      // Text on a line of its own may be the rest of a secret.
      if (line.written.find_first_not_of('=') == std::string::npos) account.key = kHidden;
      return;
    }
    const ConfKey key = *find_(*name, version_);
    const auto own = last_.find(*name);
    const ConfLine meant = scenarios::Redacted(
        {line.line, std::string(*name), std::string(written),
         own == last_.end() ? std::string(key.fallback) : own->second->effective});
    if (meant.written == kHidden) account.written = kHidden;
    account.effective = meant.effective;
    account.reason += fmt::format("; {} was probably meant", *name);
    account.corrected =
        fmt::format("{}={}", *name, ValueFor(*name, meant.written).value_or(meant.written));
    account.leads = true;
  }

  const Conf& conf_;
  Version version_;
  broker::KeyFinder find_;
  std::vector<std::string_view> names_;
  std::map<std::string_view, const ConfLine*> last_;  // By key.
};

}  // namespace

std::vector<AuditLine> AccountFor(const Files& files, Version version) {
  std::vector<AuditLine> lines;
  for (const std::vector<Conf>* confs : {&files.brokers, &files.nameservers, &files.controllers}) {
    for (const Conf& conf : *confs) {
      const Accountant accountant(conf, version, confs == &files.brokers);
      for (const ConfLine& line : conf.file.lines) lines.push_back(accountant.Account(line));
    }
  }
  return lines;
}

}  // namespace hotfire::audit
