#include "hotfire/scenarios/cli/program.h"

#include <cstring>
#include <string>
#include <type_traits>

#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/sim/runtime/assert.h"

namespace hotfire::cli {
namespace {

using scenarios::RunResult;

// Writer and reader are one program, so values travel as they lie in memory. Each Transfer serves
// both: `bytes(address, size)` copies out of that memory or into it. The structured bindings stop
// compiling when a struct gains a field.
template <typename Bytes, typename Value>
void Transfer(Bytes& bytes, Value& value) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    bytes(&value, sizeof(value));
  } else if constexpr (std::is_same_v<Value, RunResult>) {
    auto& [digest, events, simulated, verdict, site_hits, unfired_steps, faults] = value;
    TransferEach(bytes, digest, events, simulated, verdict, site_hits, unfired_steps, faults);
  } else if constexpr (std::is_same_v<Value, model::Verdict>) {
    auto& [counts, excused, violations, outages] = value;
    TransferEach(bytes, counts, excused, violations, outages);
  } else if constexpr (std::is_same_v<Value, model::Outage>) {
    auto& [fault, at, length, ended] = value;
    TransferEach(bytes, fault, at, length, ended);
  } else if constexpr (std::is_same_v<Value, model::Violation>) {
    auto& [invariant, what, cause, slice, count, excuse, subject] = value;
    TransferEach(bytes, invariant, what, cause, slice, count, excuse, subject);
  } else {
    size_t size = value.size();
    Transfer(bytes, size);
    value.resize(size);
    for (auto& element : value) Transfer(bytes, element);
  }
}

template <typename Bytes, typename... Values>
void TransferEach(Bytes& bytes, Values&... values) {
  (Transfer(bytes, values), ...);
}

struct Writer {
  void operator()(const void* from, size_t size) {
    payload.append(static_cast<const char*>(from), size);
  }

  std::string payload;
};

struct Reader {
  void operator()(void* to, size_t size) {
    HOTFIRE_ASSERT(size <= payload.size());
    std::memcpy(to, payload.data(), size);
    payload.remove_prefix(size);
  }

  std::string_view payload;
};

}  // namespace

sim::SeedProgram ProgramOf(const scenarios::Scenario& scenario, std::optional<sim::Duration> until,
                           scenarios::Onlooker* onlooker) {
  return [&scenario, until, onlooker](uint64_t seed, const sim::Observers& observers) {
    RunResult result = RunPlan(PlanFor(scenario, seed),
                               {.observers = observers, .until = until, .onlooker = onlooker});
    std::string failure;
    for (const model::Violation& violation : result.verdict.violations) {
      failure.append(failure.empty() ? "" : "; ").append(NameOf(violation.invariant));
      failure.append(": ").append(violation.what);
    }
    Writer writer;
    Transfer(writer, result);
    return sim::Outcome{result.digest, std::move(failure), std::move(writer.payload)};
  };
}

RunResult DecodeResult(std::string_view payload) {
  Reader reader{payload};
  RunResult result;
  Transfer(reader, result);
  HOTFIRE_ASSERT(reader.payload.empty());
  return result;
}

}  // namespace hotfire::cli
