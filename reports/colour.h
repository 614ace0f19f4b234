// Whether a stream takes colour, and text in it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace hotfire::reports {

enum class Tone : uint8_t { kNone, kGood, kWary, kBad };
enum class Colour : bool { kOff, kOn };

// Whether the stream is a terminal that can redraw a line.
bool IsTerminal(std::FILE* stream);
// On for such a terminal, unless NO_COLOR is set.
Colour ColourFor(std::FILE* stream);

std::string Paint(std::string_view text, Tone tone, Colour colour);
// A line in bold.
std::string Heading(std::string_view text, Colour colour);

}  // namespace hotfire::reports
