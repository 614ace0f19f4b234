// What an audit owes to the version of Apache RocketMQ that it stands for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hotfire/reports/audit.h"
#include "hotfire/scenarios/audit/files.h"
#include "hotfire/scenarios/plan/plan.h"

namespace hotfire::audit {

// "4.9.8" or "5.3.3".
std::string_view ReleaseOf(broker::Version version);
broker::Version OtherThan(broker::Version version);

// Where the other version would run this cluster otherwise, or read these brokers' files otherwise.
// `other` holds them as that version reads them.
std::vector<std::string> VersionNotes(const scenarios::ClusterPlan& cluster,
                                      std::span<const Conf> brokers, std::span<const Conf> other);

// Those of that release which Hotfire's broker does not have. docs/fidelity.md has the evidence.
std::vector<reports::AuditBug> KnownBugs(broker::Version version);

}  // namespace hotfire::audit
