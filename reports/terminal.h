// Reports as text for people.
#pragma once

#include <cstdio>
#include <span>
#include <string>

#include "hotfire/reports/report.h"

namespace hotfire::reports {

enum class Colour : bool { kOff, kOn };

// Whether the stream is a terminal that can redraw a line.
bool IsTerminal(std::FILE* stream);
// On for such a terminal, unless NO_COLOR is set.
Colour ColourFor(std::FILE* stream);

// What was exercised, then what failed. Seeds that fail alike share one example.
std::string ToText(const ScenarioReport& scenario, Colour colour);

// The last line of a report of several scenarios.
std::string Conclusion(const Report& report, Colour colour);

// A lone glossary has no heading.
std::string ToText(std::span<const Glossary> glossaries);

}  // namespace hotfire::reports
