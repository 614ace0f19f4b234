// How many connections a process takes.
#pragma once

#include <unistd.h>

namespace hotfire::sim {

// Incoming connections leave a quarter of the descriptors, so that files can still be opened. The
// system hands out the lowest free number.
inline bool MayBeAConnection(int descriptor) {
  return descriptor < ::sysconf(_SC_OPEN_MAX) / 4 * 3;
}

}  // namespace hotfire::sim
