// What a command found, as the writers take it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/model/verdict.h"
#include "hotfire/sim/runtime/site.h"
#include "hotfire/sim/runtime/time.h"

namespace hotfire::reports {

struct Problem {
  std::string invariant;  // Or how the run ended: crash, exception, hang or nondeterminism.
  std::string what;
  std::string cause;  // Only an invariant's violation has one.
  uint64_t count = 1;
  std::vector<std::string> slice;       // What led up to it, in order.
  std::optional<model::Excuse> excuse;  // The one that `require` switched off.
  std::string shape;                    // ShapeOf it, where the names in its run are known.
};

struct Failure {
  uint64_t seed = 0;
  std::optional<uint64_t> digest;   // None if the run did not reach its end.
  std::vector<Problem> problems;    // At least one.
  std::string output;               // What a run that did not reach its end printed last.
  std::string repro;                // A path. Empty if the file could not be written.
  std::vector<std::string> replay;  // A command and its arguments.
};

// How much there is to read in a run.
struct RunSize {
  uint64_t faults = 0;  // Its steps, less those that only start a node or mend the links.
  uint64_t nodes = 0;
  uint64_t settings = 0;
  uint64_t messages = 0;  // That were sent. Zero if the run did not reach its end.
  double seconds = 0;     // The Plan's duration.
};

// The smallest run that was found to fail as a finding's example does.
struct Shrunk {
  Failure failure;   // Of the small run, with its own repro file.
  std::string text;  // That file.
  RunSize from;
  RunSize to;
  uint64_t runs = 0;  // That the search took.
  double cpu_seconds = 0;
};

// The failures of one scenario that have one cause.
struct Finding {
  std::string invariant;
  std::string cause;            // The shape of the problem that they share.
  std::vector<uint64_t> seeds;  // In order.
  size_t example = 0;           // One of them, as a place in ScenarioReport::failures.
  std::optional<Shrunk> shrunk;
};

struct SiteHits {
  std::string_view name;
  sim::SiteKind kind;
  uint64_t hits = 0;
};

struct Expectation {
  std::string quantity;
  std::string bound;  // ">1000"
  double mean = 0;
  bool met = false;
};

// The outages after one fault, or after all of one kind.
struct Outages {
  std::string fault;
  std::optional<double> at_seconds;  // If it stands for one fault of one run.
  uint64_t count = 0;
  double total_seconds = 0;
  double longest_seconds = 0;
  uint64_t longest_seed = 0;
  uint64_t unended = 0;  // They lasted to the end of their runs.
};

// A step whose fault point was not reached in some of the runs.
struct UnfiredStep {
  uint64_t number = 0;  // In the scenario's list, from 1.
  std::string what;     // "kill when store.appended"
  uint64_t runs = 0;
};

// What is particular to a history that was seen from outside, and not run from a seed.
struct Observed {
  struct Unjudged {
    std::string_view invariant;
    std::string_view why;
  };

  bool is_empty = false;  // It has no message to judge.
  std::vector<Unjudged> unjudged;
};

struct ScenarioReport {
  bool Failed() const {
    return !failures.empty() ||
           (judges_expectations && !std::ranges::all_of(expectations, &Expectation::met));
  }
  const std::string& Title() const { return file.empty() ? name : file; }

  std::string name;
  std::string file;  // Only where the name would not tell it from the others of its command.
  uint64_t first_seed = 0;
  uint64_t runs = 0;
  uint64_t repeated = 0;  // Runs that were made twice, to check determinism.
  uint64_t digest = 0;
  bool finished = true;
  std::optional<sim::Duration> stopped_at;  // A replay that ended there, and so was not judged.
  std::optional<uint64_t> repro_digest;     // What its repro file says that `digest` should be.
  uint64_t nearby_seeds = 0;                // Tried on a repro's Plan, as its digest had changed.

  // Totals over the runs.
  double simulated_seconds = 0;
  double cpu_seconds = 0;
  uint64_t events = 0;
  model::Counts counts;
  std::array<uint64_t, model::kExcuses.size()> excused{};
  std::map<std::string, uint64_t> faults;  // By the kind of step.
  std::vector<Outages> outages;
  std::vector<SiteHits> sites;  // In name order.

  std::vector<Failure> failures;     // In seed order.
  std::vector<Finding> findings;     // GroupByCause(failures): each failure is in one.
  bool judges_expectations = false;  // One seed or one shard is too small a sample.
  std::vector<Expectation> expectations;
  std::vector<UnfiredStep> unfired_steps;
  std::vector<std::string> notes;
  std::optional<Observed> observed;
};

struct Report {
  bool Passed() const {
    return finished && std::ranges::none_of(scenarios, &ScenarioReport::Failed);
  }

  bool finished = false;
  std::vector<ScenarioReport> scenarios;
};

// One part of what `hotfire list` shows.
struct Glossary {
  struct Entry {
    std::string name;
    std::string meaning;
  };

  std::string name;  // "fault-points"
  std::vector<Entry> entries;
};

}  // namespace hotfire::reports
