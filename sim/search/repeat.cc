#include "hotfire/sim/search/repeat.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hotfire::sim::internal {
namespace {

constexpr uint64_t kBlock = 4096;
constexpr uint64_t kWindow = 16 * kBlock;
constexpr int kMostFurtherPairs = 4;

// One run's trace: the events of one window, and a digest for each block of them all.
struct Recording {
  TraceSink Sink() {
    return [this](const TraceEvent& event) {
      if (events % kBlock == 0) blocks.push_back(1);
      const uint64_t source = uint64_t{event.node} << 8 | static_cast<uint8_t>(event.kind);
      const uint64_t stamp = FoldDigest(FoldDigest(1, event.at.count()), source);
      blocks.back() = FoldDigest(FoldDigest(blocks.back(), stamp), event.detail);
      if (Covers(events++)) window.push_back(event);
    };
  }

  bool Covers(uint64_t event) const { return event >= start && event - start < kWindow; }

  uint64_t start = 0;  // Of the window. A multiple of kBlock.
  uint64_t events = 0;
  std::vector<TraceEvent> window;
  std::vector<uint64_t> blocks;
};

// The number of the first event of the first block that differs, from 0.
std::optional<uint64_t> PartingBlock(const Recording& one, const Recording& other) {
  if (one.blocks == other.blocks) return std::nullopt;
  return (std::ranges::mismatch(one.blocks, other.blocks).in1 - one.blocks.begin()) * kBlock;
}

// The recordings must part within their window.
std::string DescribeParting(const Recording& one, const Recording& other) {
  const size_t same = std::ranges::mismatch(one.window, other.window).in1 - one.window.begin();
  const auto show = [&](const Recording& recording) {
    return same < recording.window.size() ? ToString(recording.window[same]) : "the run's end";
  };
  return fmt::format("event {} is the first that differs: [{}] in one run, [{}] in the other",
                     one.start + same + 1, show(one), show(other));
}

std::string Locate(const std::function<SeedResult(TraceSink)>& run, Recording one,
                   Recording other) {
  if (one.events + other.events == 0) return "no event was traced; give the world its Observers";
  std::optional<uint64_t> parting = PartingBlock(one, other);
  if (!parting) return "their events are the same, so the cause lies outside the world";
  for (int pairs = 0; !one.Covers(*parting); ++pairs) {
    if (pairs == kMostFurtherPairs) {
      return fmt::format("they part between events {} and {}, but further runs did not part there",
                         *parting + 1, *parting + kBlock);
    }
    one = other = Recording{.start = *parting - std::min(*parting, kWindow / 2)};
    run(one.Sink());
    run(other.Sink());
    if (const std::optional<uint64_t> again = PartingBlock(one, other)) {
      parting = again;
    } else {
      one.start = UINT64_MAX;  // This pair has nothing to show.
    }
  }
  return DescribeParting(one, other);
}

std::string Describe(const SeedResult& result) {
  return result.passed() ? "passed" : fmt::format("failed ({})", result.message);
}

}  // namespace

SeedResult RunAndRepeat(const std::function<SeedResult(TraceSink)>& run) {
  Recording one;
  SeedResult first = run(one.Sink());
  if (!first.returned()) return first;
  Recording other;
  const SeedResult second = run(other.Sink());
  const bool same_verdict = first.ending == second.ending && first.message == second.message;
  if (same_verdict && first.digest == second.digest) return first;

  const std::string difference =
      same_verdict
          ? fmt::format("gave the digests {:016x} and {:016x}", first.digest, second.digest)
          : fmt::format("first {}, then {}", Describe(first), Describe(second));
  first.ending = Ending::kNondeterministic;
  first.message = fmt::format("two runs of this seed {}; {}", difference,
                              Locate(run, std::move(one), std::move(other)));
  return first;
}

}  // namespace hotfire::sim::internal
