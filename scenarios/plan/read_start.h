// Reads a user's file, which may be a pipe, a device or far too large.
#pragma once

#include <filesystem>
#include <string>

#include "hotfire/sim/runtime/status.h"

namespace hotfire::scenarios {

// Up to `most` bytes of a file. The message of a failure does not name it.
sim::StatusOr<std::string> ReadStart(const std::filesystem::path& path, size_t most);

}  // namespace hotfire::scenarios
