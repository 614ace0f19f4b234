#include "hotfire/scenarios/plan/read_start.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace hotfire::scenarios {

sim::StatusOr<std::string> ReadStart(const std::filesystem::path& path, size_t most) {
  std::ifstream file(path, std::ios::binary);
  std::string text(most, '\0');
  if (file) file.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (!file.is_open() || file.bad()) {
    return absl::InvalidArgumentError(fmt::format("cannot read it: {}", std::strerror(errno)));
  }
  text.resize(file.gcount());
  return text;
}

}  // namespace hotfire::scenarios
