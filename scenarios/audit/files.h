// The files of an audit: which of them are brokers', nameservers' and controllers'.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hotfire/scenarios/plan/conf_groups.h"

namespace hotfire::audit {

using scenarios::Conf;

struct Files {
  std::vector<Conf> brokers;            // Never empty.
  std::vector<Conf> brokers_otherwise;  // The same, as the other version reads them.
  std::vector<Conf> nameservers;
  std::vector<Conf> controllers;     // Also of nameservers that hold one.
  std::vector<std::string> skipped;  // Each path, with the reason.
};

// A path is a file or a folder. Fails with kInvalidArgument and a message that names the file.
sim::StatusOr<Files> ReadFiles(std::span<const std::string> paths, broker::Version version);

}  // namespace hotfire::audit
