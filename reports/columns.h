// Text laid out for a terminal: in columns, or wrapped behind a margin.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace hotfire::reports {

inline constexpr size_t kColumns = 100;

using Grid = std::vector<std::vector<std::string>>;  // By row.
using CellPainter = std::function<std::string(size_t row, size_t column, std::string padded)>;

// Each row after `margin`, with two spaces between its cells and none at its end.
std::string Align(const Grid& grid, std::string_view margin = "  ", const CellPainter& paint = {});

// Made Printable and broken at spaces, with each line behind a margin as wide as `lead`.
std::string Wrap(std::string_view lead, std::string_view unprintable);

}  // namespace hotfire::reports
