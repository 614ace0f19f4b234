#include "hotfire/reports/columns.h"

#include <fmt/core.h>

#include <algorithm>

#include "hotfire/reports/text.h"

namespace hotfire::reports {

std::string Align(const Grid& grid, std::string_view margin, const CellPainter& paint) {
  std::vector<size_t> widths;
  for (const auto& row : grid) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (size_t row = 0; row < grid.size(); ++row) {
    text += margin;
    for (size_t at = 0; at < grid[row].size(); ++at) {
      std::string cell = grid[row][at];
      cell.resize(widths[at], ' ');
      text += (paint ? paint(row, at, std::move(cell)) : cell) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string Wrap(std::string_view lead, std::string_view unprintable) {
  const std::string whole = Printable(unprintable);
  const size_t room = kColumns - std::min(lead.size(), kColumns / 2);
  std::string lines;
  for (std::string_view text = whole; !text.empty();) {
    size_t end = text.size() <= room ? text.npos : text.rfind(' ', room);
    if (end == text.npos && text.size() > room) end = text.find(' ');
    lines += fmt::format("{:{}}{}\n", lines.empty() ? lead : "", lead.size(), text.substr(0, end));
    text.remove_prefix(end == text.npos ? text.size() : end + 1);
  }
  return lines;
}

}  // namespace hotfire::reports
