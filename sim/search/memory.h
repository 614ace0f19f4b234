// How much memory there is, and how much a process holds.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

namespace hotfire::sim {

// The least of the machine's memory, the container's limit and `ulimit -m`.
uint64_t UsableMemory();

// Its resident bytes, less those that files back. Zero if it has ended. Safe in a signal handler.
uint64_t MemoryOf(pid_t process);

// "1536 MiB"
std::string InMebibytes(uint64_t bytes);

}  // namespace hotfire::sim
