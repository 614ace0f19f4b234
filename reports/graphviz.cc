#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <map>

#include "hotfire/model/slice.h"
#include "hotfire/reports/recording.h"
#include "hotfire/reports/text.h"

namespace hotfire::reports {
namespace {

constexpr size_t kLabelColumns = 44;

// Graphviz reads backslash sequences and HTML entities even in a quoted string.
std::string Quoted(std::string_view text) {
  const std::string escaped =
      absl::StrReplaceAll(Printable(text), {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
  std::string quoted = "\"";
  for (size_t column = 0; const char letter : escaped) {
    const bool breaks = ++column > kLabelColumns && letter == ' ';
    quoted += breaks ? "\\n" : std::string(1, letter);
    if (breaks) column = 0;
  }
  return quoted + '"';
}

}  // namespace

std::string ToGraphviz(std::string_view title, const model::Lives& lives,
                       const model::Subject& subject, std::string_view what) {
  constexpr std::array kFills = {"#e3ecfd", "#fdebd0", "#fbdadd"};  // By kind of episode.
  const auto [episodes, edges] = SliceOf(lives, subject);
  std::string text = fmt::format(
      "digraph slice {{\n  graph [label={}, labelloc=t, fontname=Helvetica, newrank=true];\n"
      "  node [shape=box, style=\"rounded,filled\", penwidth=0, fontname=Helvetica, "
      "fontsize=11];\n",
      Quoted(title));
  std::map<model::NodeId, std::string> by_node;
  for (size_t index = 0; const model::Episode& episode : episodes) {
    by_node[episode.node] +=
        fmt::format("    e{} [label={}, fillcolor=\"{}\"];\n", index++, Quoted(ToString(episode)),
                    kFills.at(static_cast<size_t>(episode.kind)));
  }
  for (const auto& [node, boxes] : by_node) {
    const std::string name =
        node == model::kNone ? "any node" : lives.evidence().history.nodes[node];
    text += fmt::format("  subgraph cluster_{} {{\n    label={};\n    color=gray;\n{}  }}\n", node,
                        Quoted(name), boxes);
  }
  if (!what.empty()) {
    text += fmt::format("  e{} [label={}, fillcolor=\"#d42a3c\", fontcolor=white];\n",
                        episodes.size(), Quoted(what));
  }
  for (const auto& [cause, effect] : edges) {
    if (effect < episodes.size() || !what.empty())
      text += fmt::format("  e{} -> e{};\n", cause, effect);
  }
  return text + "}\n";
}

}  // namespace hotfire::reports
