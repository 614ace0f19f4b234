// Keeps this process from taking the machine's memory. A sweep watches its workers itself.
#pragma once

namespace hotfire::cli {

// From now on, once it holds three quarters of the usable memory, the process says so and ends as
// one that could not finish.
void GuardMemory();

}  // namespace hotfire::cli
