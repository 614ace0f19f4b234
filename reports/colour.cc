#include "hotfire/reports/colour.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

namespace hotfire::reports {
namespace {

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

std::string Paint(std::string_view text, Tone tone, Colour colour) {
  if (colour == Colour::kOff || tone == Tone::kNone) return std::string(text);
  const int code = tone == Tone::kBad ? 31 : tone == Tone::kGood ? 32 : 33;
  return fmt::format("\x1b[1;{}m{}\x1b[0m", code, text);
}

bool IsTerminal(std::FILE* stream) {
  return isatty(fileno(stream)) == 1 && Variable("TERM") != "dumb";
}

Colour ColourFor(std::FILE* stream) {
  return IsTerminal(stream) && Variable("NO_COLOR").empty() ? Colour::kOn : Colour::kOff;
}

std::string Heading(std::string_view text, Colour colour) {
  return colour == Colour::kOn ? fmt::format("\x1b[1m{}\x1b[0m\n", text)
                               : fmt::format("{}\n", text);
}

}  // namespace hotfire::reports
