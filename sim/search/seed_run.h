// One run of a program under one seed: what the program returns, and what became of it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "hotfire/sim/runtime/time.h"
#include "hotfire/sim/world/options.h"

namespace hotfire::sim {

struct Outcome {
  uint64_t digest = 0;  // World::digest().
  std::string failure;  // What went wrong. Empty if the run passed.
  std::string payload;  // Any bytes that the sweep's caller wants back from the worker.
};

// It must give `observers` to its world, or a sweep takes a long run for an endless loop.
using SeedProgram = std::function<Outcome(uint64_t seed, const Observers& observers)>;

enum class Ending : uint8_t {
  kPassed,
  kFailed,  // The program said so.
  kThrew,
  kCrashed,  // By a signal, a failed assertion or a call of exit.
  kHung,
  kNondeterministic,
  kOutOfMemory,
};

// "passed", "failed", "exception", "crash", "hang", "nondeterminism" or "out-of-memory".
std::string_view NameOf(Ending ending);

struct SeedResult {
  bool passed() const { return ending == Ending::kPassed; }
  // Whether the program returned, so that `digest` and `payload` are its own.
  bool returned() const {
    return passed() || ending == Ending::kFailed || ending == Ending::kNondeterministic;
  }

  uint64_t seed = 0;
  Ending ending = Ending::kPassed;
  uint64_t digest = 0;
  Duration cpu{0};      // Without the repeat that checks determinism.
  std::string message;  // Why it did not pass.
  std::string payload;
  std::string output;  // The end of what it printed in a worker, on either stream.
};

// Runs the seed in this process, where a debugger can follow it. Catches only exceptions.
SeedResult RunSeed(const SeedProgram& program, uint64_t seed, const Observers& observers = {});

// The CPU time that this process has used.
Duration ProcessCpuTime();

}  // namespace hotfire::sim
