// Reports as text for people.
#pragma once

#include <cstdio>
#include <span>
#include <string>

#include "hotfire/reports/story.h"

namespace hotfire::reports {

enum class Colour : bool { kOff, kOn };

// Whether the stream is a terminal that can redraw a line.
bool IsTerminal(std::FILE* stream);
// On for such a terminal, unless NO_COLOR is set.
Colour ColourFor(std::FILE* stream);

std::string Paint(std::string_view text, Tone tone, Colour colour);

// Whether the probes and fault points that never fired are named, or only counted.
enum class Silent : bool { kCounted, kNamed };

// What was exercised, then what failed. Seeds that fail alike share one story.
std::string ToText(const ScenarioReport& scenario, Colour colour, Silent silent = Silent::kNamed);

// The end of a report of several scenarios: what fired in none of them, and the outcome.
std::string Conclusion(const Report& report, Colour colour);

// A lone glossary has no heading.
std::string ToText(std::span<const Glossary> glossaries);

}  // namespace hotfire::reports
