// Small operations on the UTF-8 text that users type.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hotfire::scenarios {

bool IsUtf8(std::string_view text);

// Without the white space at either end, no-break and ideographic spaces included.
std::string_view Trim(std::string_view text);

// In lower case and with '-' for '_', so that POWER_LOSS and power-loss compare equal.
std::string Fold(std::string_view text);

// The words of a list that is separated by single spaces.
std::vector<std::string_view> Words(std::string_view list);

// For a message: in single quotes, cut short if long, and with what is unprintable escaped.
std::string Quote(std::string_view text);

}  // namespace hotfire::scenarios
