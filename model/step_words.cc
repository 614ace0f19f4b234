#include "hotfire/model/step_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace hotfire::model {
namespace {

// What follows the name of the node that a step strikes.
struct StepWords {
  std::string_view step;
  std::string_view begins;
  std::string_view ends;
};

constexpr auto kStepWords = std::to_array<StepWords>({
    {"kill", " crashes", " starts again"},
    {"power-loss", " loses power", " starts again"},
    {"stop", " shuts down", " starts again"},
    {"wipe-disk", " loses its disk", " starts again, with an empty disk"},
    {"start", " starts", " shuts down"},
    {"pause", " freezes", " runs again"},
    {"isolate", " is cut off from the network", " is back on the network"},
    {"slow-disk", "'s disk turns slow", "'s disk is fast again"},
    {"disk-error", "'s disk begins to fail", "'s disk works again"},
    {"flip-bit", " has a bit of its log flipped", ""},
    {"fill-disk", "'s disk fills up", "'s disk has room again"},
    {"clock", "'s clock goes wrong", "'s clock is put right"},
    {"reset-connections", " loses its connections", ""},
});

// What goes before the name of a request, a topic or a group.
constexpr auto kSubjectWords = std::to_array<StepWords>({
    {"lose-request", "the network begins to drop requests of the kind "},
    {"lose-reply", "the network begins to drop replies to "},
    {"resize-topic", "an operator changes the number of queues of "},
    {"reset-offset", "an operator moves the offsets of "},
    {"heal", "every link is mended"},
});

std::string ListNodes(const History& history, const std::vector<NodeId>& nodes) {
  std::string text;
  for (const NodeId node : nodes) text += (text.empty() ? "" : ", ") + history.nodes[node];
  return text;
}

// Empty unless the step struck the links between just two sides.
std::string DescribeLinks(const History& history, const Intervention& step) {
  for (const Disturbance& disturbance :
       std::ranges::equal_range(history.disturbances, step.at, {}, &Disturbance::from)) {
    const auto& [one, other] = disturbance.sides;
    std::vector<NodeId> both = one;
    both.insert(both.end(), other.begin(), other.end());
    if (both.empty() || both != step.nodes) continue;
    return fmt::format("the links from {} to {}", ListNodes(history, one),
                       ListNodes(history, other));
  }
  return "";
}

}  // namespace

std::string Reword(const History& history, const Intervention& step) {
  constexpr std::string_view kEnd = "end of ";
  const bool ends = step.text.starts_with(kEnd);
  const std::string_view rest = std::string_view(step.text).substr(ends ? kEnd.size() : 0);
  const std::string_view kind = rest.substr(0, rest.find(' '));
  if (kind == "partition" || kind == "slow-link") {
    if (ends)
      return fmt::format("the {} ends", kind == "partition" ? kind : "slowness of the link");
    const std::string links = DescribeLinks(history, step);
    if (links.empty()) return step.text;
    return fmt::format("{}: {} {}", kind, links, kind == "partition" ? "are cut" : "turn slow");
  }
  if (const auto words = std::ranges::find(kSubjectWords, kind, &StepWords::step);
      words != kSubjectWords.end()) {
    return fmt::format("{}: {}{}", kind, words->begins,
                       rest.substr(std::min(rest.size(), kind.size() + 1)));
  }
  const auto words = std::ranges::find(kStepWords, kind, &StepWords::step);
  if (words == kStepWords.end() || step.nodes.size() != 1) return step.text;
  const std::string& node = history.nodes[step.nodes[0]];
  if (ends) return fmt::format("{}{}", node, words->ends);
  return fmt::format("{}: {}{}", kind, node, words->begins);
}

}  // namespace hotfire::model
