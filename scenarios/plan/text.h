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

// Whether RocketMQ allows it in the name of a topic or a group.
bool FitsName(char letter);

// For a message: with what is unprintable escaped, and cut short after about `longest` bytes.
std::string Escape(std::string_view text, size_t longest = 200);
// Likewise, in single quotes.
std::string Quote(std::string_view text);

}  // namespace hotfire::scenarios
