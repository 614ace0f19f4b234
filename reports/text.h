// Pieces of text that are safe to show on a terminal and to paste into a shell.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::reports {

// With each control character, line ends included, and each byte that is not UTF-8 spelt out as
// \xNN.
std::string Printable(std::string_view text);

// A line that a shell splits into exactly these words. It is Printable.
std::string ShellCommand(std::span<const std::string> words);

// Sixteen digits.
std::string Hex(uint64_t digest);

// "1,234,567"
std::string Grouped(uint64_t number);

// "1 seed", "1,000 seeds"
std::string Counted(uint64_t number, std::string_view noun);

inline double Seconds(sim::Duration time) { return std::chrono::duration<double>(time).count(); }

// Rounded: "12ms", "4.2s", "3m05s", "2h10m".
std::string RoughTime(double seconds);

}  // namespace hotfire::reports
