#include "hotfire/sim/search/memory.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <fstream>

namespace hotfire::sim {

uint64_t UsableMemory() {
  rlimit resident{};
  getrlimit(RLIMIT_RSS, &resident);
  uint64_t usable = std::min<uint64_t>(resident.rlim_cur, sysconf(_SC_PHYS_PAGES) * getpagesize());
  // With no limit it holds "max", and outside a container there is no such file.
  if (uint64_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    usable = std::min(usable, limit);
  }
  return usable;
}

uint64_t MemoryOf(pid_t process) {
  std::array<char, 128> text{};
  static_cast<void>(std::snprintf(text.data(), text.size(), "/proc/%d/statm", process));
  const int file = open(text.data(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  const char* end = text.data() + std::max<ssize_t>(read(file, text.data(), text.size()), 0);
  close(file);
  std::array<uint64_t, 3> pages{};
  const char* at = text.data();
  for (uint64_t& count : pages) {
    if (at < end) at = std::from_chars(at, end, count).ptr + 1;
  }
  const auto [mapped, resident, of_files] = pages;
  return (resident - of_files) * getpagesize();
}

std::string InMebibytes(uint64_t bytes) { return fmt::format("{} MiB", bytes >> 20); }

}  // namespace hotfire::sim
