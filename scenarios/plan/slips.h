// Slips of typing that YAML reads in a surprising way: a tab, a full-width colon and the like.
// Each function returns the end of an error message, which is empty if it sees none.
#pragma once

#include <string>
#include <string_view>

namespace hotfire::scenarios {

std::string SlipOn(std::string_view yaml, int line);

// For the slips that the parser notices only on a later line.
std::string EarlierSlip(std::string_view yaml, int line);

}  // namespace hotfire::scenarios
