#include "hotfire/scenarios/plan/shrink_moves.h"

#include <string>
#include <utility>

#include "hotfire/scenarios/plan/validate.h"

namespace hotfire::scenarios {
namespace {

using internal::Edit;
using internal::Edits;

// Steps go with the nodes, topics and times that they name.
bool Mend(Plan& plan) {
  while (const std::optional<Flaw> flaw = FindFlaw(plan)) {
    if (flaw->path.size() < 2 || flaw->path[0] != "steps") return false;
    plan.steps.erase(plan.steps.begin() + std::stol(flaw->path[1]));
  }
  return true;
}

sim::Pass<Plan> PassOf(Edits (*edits)(const Plan&), uint64_t seeds) {
  const auto moves = [edits](const Plan& start) {
    std::vector<sim::Move<Plan>> all;
    for (Edit& edit : edits(start)) {
      all.emplace_back([edit = std::move(edit)](Plan& plan) {
        const Plan before = plan;
        edit(plan);
        return plan != before && Mend(plan);
      });
    }
    return all;
  };
  return {moves, seeds};
}

}  // namespace

std::vector<sim::Stage<Plan>> ShrinkStages() {
  using namespace internal;
  // The first stage makes every later run cheap.
  // Further seeds come once runs are short, and are spent on faults above all. The workload is cut
  // to the bone only then, since a thin one makes a failure rare, and so faults hard to drop.
  return {
      {PassOf(EndEarly, 1), PassOf(ThinHeavyLoad, 1)},
      {PassOf(DropSteps, 1), PassOf(DropClients, 1), PassOf(Shorten, 1), PassOf(DropNodes, 1),
       PassOf(DropSettings, 1)},
      {PassOf(DropSteps, 8), PassOf(DropClients, 4), PassOf(DropNodes, 4)},
      {PassOf(SimplifyWorkload, 1), PassOf(SimplifySteps, 1), PassOf(Shorten, 1),
       PassOf(DropSettings, 2)},
      {PassOf(DropSteps, 48)},
      {PassOf(DropClients, 12), PassOf(DropNodes, 12), PassOf(DropSettings, 8), PassOf(Shorten, 4),
       PassOf(SimplifyWorkload, 4), PassOf(SimplifySteps, 4), PassOf(DropSteps, 24)},
  };
}

}  // namespace hotfire::scenarios
