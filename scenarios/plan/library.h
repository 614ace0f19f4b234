// The scenarios of scenarios/library, built into the program so that it works from any folder.
#pragma once

#include <span>
#include <string_view>

namespace hotfire::scenarios {

struct LibraryScenario {
  std::string_view name;
  std::string_view text;  // For ParseScenario.
};

// In name order.
std::span<const LibraryScenario> Library();

}  // namespace hotfire::scenarios
