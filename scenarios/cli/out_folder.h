// The folder of --out. A file appears there whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "hotfire/reports/report.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::cli {

// Each write creates the folder if it is missing, and fails with kResourceExhausted if it is full.
class OutFolder {
 public:
  using Sink = std::function<void(std::string_view)>;
  // Gives a file's content to the sink, in any number of parts.
  using Content = std::function<void(const Sink&)>;

  explicit OutFolder(const Arguments& arguments) : path_(arguments.out.value_or("hotfire-out")) {}
  explicit OutFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }

  // Returns the file's path.
  sim::StatusOr<std::string> WriteFile(const std::filesystem::path& name,
                                       const Content& content) const;

  sim::Status WriteSummary(const reports::Report& report) const;

  // Returns the file's path. No other content is ever replaced, and equal content is kept once.
  sim::StatusOr<std::string> WriteRepro(std::string_view scenario, uint64_t seed,
                                        std::string_view text) const;

  // Removes the summary and the reports, which needs no space, and any draft that a killed process
  // has left. False if a report remains.
  bool RemoveReports() const;

 private:
  sim::Status Write(const std::filesystem::path& file, std::string_view text) const;
  sim::Status Write(const std::filesystem::path& file, const Content& content) const;

  std::filesystem::path path_;
};

// All of a regular file. Fails with kNotFound if there is none.
sim::StatusOr<std::string> ReadFile(const std::filesystem::path& file);

}  // namespace hotfire::cli
