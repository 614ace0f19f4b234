#include "hotfire/scenarios/cli/inspection.h"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "hotfire/reports/story.h"
#include "hotfire/reports/text.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/publish.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/trace/node_states.h"

// Is called with each line of a trace, while the code that caused the event is on the stack. It
// does nothing, and is there for a debugger's breakpoint.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::noinline, gnu::used]] void hotfire_event(const char* line) {
  asm volatile("" : : "r"(line) : "memory");
}

namespace hotfire::cli {
namespace {

namespace fs = std::filesystem;
using model::MessageId;
using scenarios::TracedRun;

// A message's number, or its key, which is a check digit and that number in hex.
sim::StatusOr<MessageId> ParseMessage(std::string_view text) {
  MessageId message = 0;
  const int base = text.size() == scenarios::KeyOf(0).size() ? 16 : 10;
  const auto [end, error] =
      std::from_chars(text.data() + (base == 16 ? 1 : 0), text.data() + text.size(), message, base);
  if (error == std::errc() && end == text.data() + text.size()) return message;
  return absl::InvalidArgumentError(fmt::format(
      "--message: '{}' is neither a message's number, such as 17, nor its key of 32 hex digits",
      text));
}

sim::Status CheckPath(std::string_view option, const std::optional<std::string>& path) {
  std::error_code error;
  if (path && (path->ends_with(".yaml") || path->ends_with(".yml"))) {
    return absl::InvalidArgumentError(fmt::format(
        "{} names the file to write, and '{}' would be taken for a scenario", option, *path));
  }
  if (!path || (fs::path(*path).has_filename() &&
                (!fs::exists(*path, error) || fs::is_regular_file(*path, error)))) {
    return {};
  }
  return absl::InvalidArgumentError(fmt::format("{}: '{}' is not a file's name", option, *path));
}

sim::Status WriteTo(const fs::path& file, const OutFolder::Content& content) {
  const OutFolder folder(file.has_parent_path() ? file.parent_path() : ".");
  return folder.WriteFile(file.filename(), content).status();
}

std::string TellLife(const TracedRun& run, MessageId message) {
  std::vector<std::string> lines;
  for (const model::Episode& episode : run.lives.Of(message)) {
    lines.push_back(reports::Printable(ToString(episode)));
  }
  std::string text = fmt::format("\nThe life of message {}\n", message);
  for (const std::string& line : reports::AlignTimes(lines)) text += "  " + line + "\n";
  return text;
}

}  // namespace

sim::Status Inspection::ChooseFilter(const scenarios::Plan& plan) {
  const std::vector<std::string> nodes = scenarios::TracedNodesOf(plan);
  for (const std::string& node : arguments_.nodes) {
    if (std::ranges::count(nodes, node) > 0) continue;
    return absl::InvalidArgumentError(fmt::format(
        "--node: this run has no node '{}'{}", node,
        scenarios::Hint(node, std::vector<std::string_view>(nodes.begin(), nodes.end()))));
  }
  filter_.nodes = arguments_.nodes;
  filter_.from = arguments_.from.value_or(filter_.from);
  filter_.to = arguments_.to.value_or(filter_.to);
  if (filter_.from > std::min(filter_.to, arguments_.until.value_or(model::kForever))) {
    return absl::InvalidArgumentError(fmt::format("--from {} is later than {}",
                                                  sim::ToString(filter_.from),
                                                  filter_.from > filter_.to ? "--to" : "--until"));
  }
  if (!arguments_.message) return {};
  const sim::StatusOr<MessageId> message = ParseMessage(*arguments_.message);
  if (message.ok()) filter_.message = *message;
  return message.status();
}

sim::Status Inspection::Prepare(const scenarios::Scenario& repro) {
  const scenarios::Plan& plan = repro.plan;
  sim::Status status = ChooseFilter(plan);
  status.Update(CheckPath("--perfetto", arguments_.perfetto));
  status.Update(CheckPath("--graphviz", arguments_.graphviz));
  if (!status.ok()) return status;
  title_ = TitleOfRun(repro.name, plan.seed);
  about_ = repro.about;
  const bool keeps = arguments_.out || arguments_.perfetto;
  scenarios::JournalOptions options{.filter = filter_,
                                    .most_kept = keeps ? scenarios::kMostEventsKept : 0};
  // A filter that has nothing else to act on is for the trace.
  if (arguments_.trace || (filter_ != scenarios::TraceFilter() && !keeps && !arguments_.graphviz)) {
    options.print = [prose = ProseStream(arguments_)](const std::string& line) {
      Print(prose, line + '\n');
      hotfire_event(line.c_str());
    };
  }
  if (keeps || options.print || arguments_.until || arguments_.graphviz) {
    tracer_ = std::make_unique<scenarios::Tracer>(plan, std::move(options),
                                                  [this](const TracedRun& run) { Conclude(run); });
  }
  return {};
}

// Of the first anomaly, or of the message that was named.
sim::Status Inspection::WriteGraph(const TracedRun& run) const {
  const std::vector<model::Anomaly>& all = run.recording.anomalies;
  const auto anomaly = std::ranges::find_if(all, [&](const model::Anomaly& each) {
    return each.subject.message == filter_.message.value_or(each.subject.message);
  });
  model::Subject subject{.message = filter_.message.value_or(model::kNone)};
  std::string what;
  if (anomaly != all.end()) {
    subject = anomaly->subject;
    what = fmt::format("{}: {}", NameOf(anomaly->invariant), anomaly->what);
  } else if (!filter_.message) {
    Complain("--graphviz: the run has no anomaly, so the graph has only its steps; see --message");
  } else {
    subject.queue = run.lives.evidence().history.sends[subject.message].queue;
  }
  return WriteTo(*arguments_.graphviz, [&](const OutFolder::Sink& sink) {
    sink(reports::ToGraphviz(title_, run.lives, subject, what));
  });
}

void Inspection::Conclude(const TracedRun& run) {
  const model::History& history = run.lives.evidence().history;
  std::FILE* prose = ProseStream(arguments_);
  judged_ = run.judged;
  if (arguments_.until) Print(prose, '\n' + DescribeNodes(run) + '\n');
  if (arguments_.out) packed_ = PackRun(about_, run.recording, run.lives);
  if (filter_.message && *filter_.message >= history.sends.size()) {
    status_ = absl::InvalidArgumentError(
        fmt::format("--message: there is no message {}; the run sent {}, numbered from 0",
                    *filter_.message, reports::Grouped(history.sends.size())));
    return;
  }
  if (filter_.message) Print(prose, TellLife(run, *filter_.message) + '\n');
  if (arguments_.graphviz) status_.Update(WriteGraph(run));
  if (!arguments_.perfetto) return;
  status_.Update(WriteTo(*arguments_.perfetto, [&](const OutFolder::Sink& sink) {
    WritePerfetto(run.recording, history.ended, sink);
  }));
  for (const std::string& note : run.recording.notes) Print(prose, note + '\n');
}

}  // namespace hotfire::cli
