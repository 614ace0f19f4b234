// The cluster's workloads of docs/performance.md, in CPU time and with every check on.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <stdexcept>

#include "hotfire/scenarios/cluster/run.h"
#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/scenario_file.h"

namespace hotfire::scenarios {
namespace {

struct Workload {
  std::string_view name;
  std::string_view yaml;
  uint64_t seeds;
  double (*work)(const Plan& plan, const model::Counts& counts);
};

constexpr std::string_view kStandardYaml = R"(
cluster: {nameservers: 2, groups: 2, replicas: 2}
topics: [orders]
producers:
  shop: {count: 4, rate: 5/s, size: 256B}
consumers:
  billing: {count: 4}
duration: 5m
chaos: [kill, power-loss, partition]
)";

constexpr std::string_view kFirehoseYaml = R"(
cluster:
  replicas: 2
  config: {brokerRole: SYNC_MASTER, inSyncReplicas: 2}
topics:
  orders: {queues: 8}
producers:
  shop: {count: 32, rate: 500/s, size: 1KiB}
consumers:
  billing: {count: 4}
duration: 10s
)";

// The drain is mostly idle, so counting its time would flatter the figure.
double SimulatedSeconds(const Plan& plan, const model::Counts& /*counts*/) {
  return std::chrono::duration<double>(plan.duration).count();
}

double Messages(const Plan& /*plan*/, const model::Counts& counts) {
  return static_cast<double>(std::min(counts.acked, counts.consumed));
}

constexpr Workload kStandard{"standard", kStandardYaml, 40, SimulatedSeconds};
constexpr Workload kFirehose{"firehose", kFirehoseYaml, 1, Messages};

// Work per CPU second, over all of the workload's seeds. Throws if a run has a violation.
double Measure(const Workload& workload) {
  const sim::StatusOr<Scenario> scenario = ParseScenario(workload.yaml, workload.name);
  if (!scenario.ok()) throw std::runtime_error(scenario.status().ToString());
  double work = 0;
  const std::clock_t start = std::clock();
  for (uint64_t seed = 1; seed <= workload.seeds; ++seed) {
    const Plan plan = PlanFor(*scenario, seed);
    const RunResult result = RunPlan(plan);
    if (!result.verdict.violations.empty()) {
      const model::Violation& first = result.verdict.violations.front();
      throw std::runtime_error(fmt::format("{} breaks {}: {}; {}\n{}", workload.name,
                                           NameOf(first.invariant), first.what, first.cause,
                                           WriteRepro(*scenario, plan, result.digest)));
    }
    work += workload.work(plan, result.verdict.counts);
  }
  return work * CLOCKS_PER_SEC / static_cast<double>(std::clock() - start);
}

double Median(const Workload& workload, size_t rounds) {
  std::vector<double> rates(rounds);
  for (double& rate : rates) rate = Measure(workload);
  std::ranges::sort(rates);
  return rates[rounds / 2];
}

double PeakMebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;  // Linux counts KiB.
}

void PrintRow(std::string_view what, double value, double target, bool met) {
  fmt::print("{:<44}{:>10.0f}{:>10.0f}  {}\n", what, value, target, met ? "met" : "MISSED");
}

void Report(size_t rounds) {
  constexpr double kStandardTarget = 5'000;
  constexpr double kMemoryTarget = 64;
  constexpr double kFirehoseTarget = 150'000;
  fmt::print("The cluster, with every check on: median of {}\n", rounds);
  fmt::print("{:<44}{:>10}{:>10}\n", "", "Hotfire", "target");
  const double standard = Median(kStandard, rounds);
  // The peak never falls, so it is read before the larger workload runs.
  const double memory = PeakMebibytes();
  PrintRow("standard, simulated seconds per CPU second", standard, kStandardTarget,
           standard >= kStandardTarget);
  PrintRow("standard, peak memory in MiB", memory, kMemoryTarget, memory < kMemoryTarget);
  const double firehose = Median(kFirehose, rounds);
  PrintRow("firehose, messages per CPU second", firehose, kFirehoseTarget,
           firehose >= kFirehoseTarget);
}

}  // namespace
}  // namespace hotfire::scenarios

int main(int argc, char** argv) {
  const bool once = argc == 2 && std::string_view(argv[1]) == "--once";
  if (argc > 1 && !once) {
    fmt::print(stderr, "usage: hotfire_cluster_bench [--once]\n");
    return 2;
  }
  try {
    hotfire::scenarios::Report(once ? 1 : 5);
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
  }
}
