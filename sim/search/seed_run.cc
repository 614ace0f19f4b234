#include "hotfire/sim/search/seed_run.h"

#include <array>
#include <ctime>
#include <exception>
#include <new>
#include <utility>

namespace hotfire::sim {

std::string_view NameOf(Ending ending) {
  static constexpr std::array kNames = {"passed", "failed",         "exception",    "crash",
                                        "hang",   "nondeterminism", "out-of-memory"};
  return kNames.at(static_cast<size_t>(ending));
}

SeedResult RunSeed(const SeedProgram& program, uint64_t seed, const Observers& observers) {
  SeedResult result{.seed = seed};
  const Duration start = ProcessCpuTime();
  try {
    Outcome outcome = program(seed, observers);
    result.ending = outcome.failure.empty() ? Ending::kPassed : Ending::kFailed;
    result.digest = outcome.digest;
    result.message = std::move(outcome.failure);
    result.payload = std::move(outcome.payload);
  } catch (const std::bad_alloc&) {
    result.ending = Ending::kOutOfMemory;
    result.message = "the system refused it more memory";
  } catch (const std::exception& exception) {
    result.ending = Ending::kThrew;
    result.message = std::string("uncaught exception: ") + exception.what();
  } catch (...) {
    result.ending = Ending::kThrew;
    result.message = "uncaught exception that is not a std::exception";
  }
  result.cpu = ProcessCpuTime() - start;
  return result;
}

Duration ProcessCpuTime() { return Duration(std::clock() * (1'000'000 / CLOCKS_PER_SEC)); }

}  // namespace hotfire::sim
