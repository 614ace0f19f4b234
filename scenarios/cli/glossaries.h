// The names that scenarios and options can use, with their meanings.
#pragma once

#include <string>
#include <vector>

#include "hotfire/reports/report.h"

namespace hotfire::cli {

using Entries = std::vector<reports::Glossary::Entry>;

// `table` holds plain names, or rows with a `name` and perhaps a `meaning`.
template <typename Table>
Entries EntriesFrom(const Table& table) {
  Entries entries;
  entries.reserve(table.size());
  for (const auto& row : table) {
    if constexpr (requires { row.meaning; }) {
      entries.push_back({std::string(row.name), std::string(row.meaning)});
    } else if constexpr (requires { row.name; }) {
      entries.push_back({std::string(row.name)});
    } else {
      entries.push_back({std::string(row)});
    }
  }
  return entries;
}

// The library's scenarios, each with its `about`.
Entries LibraryEntries();

// All that `hotfire list` shows.
std::vector<reports::Glossary> Glossaries();

}  // namespace hotfire::cli
