// Scenario and repro files, in the format of docs/scenarios.md.
// A mistake in one is kInvalidArgument with the message "file:line: cause".
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/plan/plan.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::scenarios {

// The newest `format:` that this version reads, and the one that it writes.
inline constexpr uint64_t kScenarioFormat = 1;

// The scenario takes its name from `file_name`, unless it has a `scenario:` key, and finds its
// conf files from that file's folder. `settings` are those that the caller will give to
// ApplySetting: what a conf file says of their keys is neither refused nor noted.
sim::StatusOr<Scenario> ParseScenario(std::string_view yaml, std::string_view file_name,
                                      std::span<const std::string> settings = {});

// `argument` is a file, a folder (its .yaml and .yml files, in name order) or the name of a library
// scenario. The result is never empty. Fails with kNotFound if it is none of the three.
sim::StatusOr<std::vector<Scenario>> LoadScenarios(std::string_view argument,
                                                   std::span<const std::string> settings = {});

// One run of `scenario` as a file that parses back to an equal Plan, but for the user's own code.
std::string WriteRepro(const Scenario& scenario, const Plan& plan, std::optional<uint64_t> digest);

// --set KEY=VALUE, a broker setting. A failure leaves the scenario as it was. A change to a repro's
// settings makes it another run, so its digest is dropped.
sim::Status ApplySetting(Scenario& scenario, std::string_view key_equals_value);

// --require INVARIANT.
sim::Status ApplyRequirement(Scenario& scenario, std::string_view invariant);

}  // namespace hotfire::scenarios
