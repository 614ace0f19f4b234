// Groups failures by cause, so that many bad seeds read as one finding.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hotfire/reports/report.h"

namespace hotfire::reports {

// The problem's words with "_" for what differs from run to run: numbers, times, and the `names` of
// topics and groups. Two problems of one invariant and one shape are taken to have one cause.
std::string ShapeOf(const Problem& problem, std::span<const std::string> names = {});

// Whether a smaller run fails as `original` did. Each has its shape. Where no fault explains them
// the shape says little of the cause, so they must also be about the same `names`.
bool HasSameCause(const Problem& original, const Problem& other,
                  std::span<const std::string> names);

// A failure with several problems counts under the commonest that some failure has first. Such a
// failure is the finding's example. They are in the order of their examples, and none is shrunk.
std::vector<Finding> GroupByCause(std::span<const Failure> failures);

}  // namespace hotfire::reports
