// Reports as text for people.
#pragma once

#include <span>
#include <string>

#include "hotfire/reports/colour.h"
#include "hotfire/reports/story.h"

namespace hotfire::reports {

// Whether the probes and fault points that never fired are named, or only counted.
enum class Silent : bool { kCounted, kNamed };

// What was exercised, then what failed. Seeds that fail alike share one story.
std::string ToText(const ScenarioReport& scenario, Colour colour, Silent silent = Silent::kNamed);

// The end of a report of several scenarios: what fired in none of them, and the outcome.
std::string Conclusion(const Report& report, Colour colour);

// A lone glossary has no heading.
std::string ToText(std::span<const Glossary> glossaries);

}  // namespace hotfire::reports
