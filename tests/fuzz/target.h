// What a file of targets/ defines. It feeds the input to a parser, and asserts what must hold of
// any result.
#pragma once

#include <string_view>

#include "hotfire/sim/runtime/assert.h"

namespace hotfire::fuzz {

void Try(std::string_view input);

}  // namespace hotfire::fuzz
