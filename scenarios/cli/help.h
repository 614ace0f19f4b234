// What --help says around the options. tests/docs runs the examples.
#pragma once

#include <string_view>

namespace hotfire::cli {

struct Help {
  std::string_view command;
  const char* about;
  const char* footer;
};

// `command` is one of the program's, or "hotfire" for the program itself.
const Help& HelpOf(std::string_view command);

}  // namespace hotfire::cli
