// The grammar of the command line, and its help.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::cli {
namespace {

using scenarios::ParseCount;
using scenarios::ParseDuration;

constexpr const char* kAbout =
    "Runs a RocketMQ-compatible cluster on a virtual clock, network and disk, injects faults, and\n"
    "checks what became of every message. The same scenario and seed always give the same run.\n";

constexpr const char* kFooter = R"(Examples:
  hotfire run broker-crash                        100 seeds of a library scenario
  hotfire run power-loss --require no-loss        with no excuse for a lost message
  hotfire run my.yaml --for 10m --set flushDiskType=SYNC_FLUSH
  hotfire replay power-loss --seed 7 --trace      one run, with its log
  hotfire shrink hotfire-out/REPRO.yaml           the smallest run that fails as that one does
  hotfire serve --port 0 -- mvn test              a cluster for real clients, while a command runs
  hotfire ctl kill broker-a-0 --for 5s            a fault in that cluster, now

Exit status: 0 all held; 1 a violation or an unmet expect; 2 bad input; 3 could not finish.)";

constexpr const char* kReplayFooter =
    R"(With --out it writes report.html, with the run's timeline, whether or not the run fails.

To stop in a debugger at each event that the trace prints:
  gdb -ex 'break hotfire_event' -ex run --args hotfire replay REPRO --node broker-a-0 --from 20s)";

constexpr const char* kServeFooter =
    R"(After --, a command to run while it serves. It gets NAMESRV_ADDR, ROCKETMQ_NAME_SERVER and
HOTFIRE_URL, and its exit status is passed on.

Examples:
  hotfire serve                                   one nameserver and one broker, until Ctrl-C
  hotfire serve --port 0 -- mvn test
  hotfire serve master.conf slave.conf --set flushDiskType=SYNC_FLUSH)";

constexpr const char* kControlFooter =
    R"(Real clients are the node 'app'. 'hotfire list steps' has the steps of a scenario; these are more:
  advance TIME [--patience 5s]                    fires the delays, retries and checks of that span
  redeliver [--group NAME] [--topic NAME]         consumers get again what they have had
  status

Examples:
  hotfire ctl kill broker-a-0 --for 5s
  hotfire ctl '{partition: [[app], [broker-a.master]], for: 10s}'
  hotfire ctl lose-reply send
  hotfire ctl advance 5h

Exit status: 0 done; 2 bad input; 3 no server, or it could not be done.)";

sim::StatusOr<uint16_t> ParsePort(std::string_view text) {
  const sim::StatusOr<uint64_t> port = ParseCount(text);
  if (port.ok() && *port <= UINT16_MAX) return static_cast<uint16_t>(*port);
  return absl::InvalidArgumentError(fmt::format("'{}' is not a number from 0 to 65535", text));
}

sim::StatusOr<uint64_t> ParseSeeds(std::string_view text) {
  sim::StatusOr<uint64_t> seeds = ParseCount(text);
  if (seeds.ok() && *seeds == 0) return absl::InvalidArgumentError("it must be at least 1");
  return seeds;
}

sim::StatusOr<unsigned> ParseJobs(std::string_view text) {
  constexpr unsigned kMost = sim::SweepOptions::kMostJobs;
  const sim::StatusOr<uint64_t> jobs = ParseCount(text);
  if (jobs.ok() && *jobs >= 1 && *jobs <= kMost) return static_cast<unsigned>(*jobs);
  return absl::InvalidArgumentError(fmt::format("'{}' is not a number from 1 to {}", text, kMost));
}

sim::StatusOr<sim::Duration> ParseTimeLimit(std::string_view text) {
  sim::StatusOr<sim::Duration> time = ParseDuration(text);
  if (time.ok() && time->count() == 0) return absl::InvalidArgumentError("it must be more than 0");
  return time;
}

sim::StatusOr<sim::Shard> ParseShard(std::string_view text) {
  if (const size_t slash = text.find('/'); slash != std::string_view::npos) {
    const sim::StatusOr<uint64_t> index = ParseCount(text.substr(0, slash));
    const sim::StatusOr<uint64_t> count = ParseCount(text.substr(slash + 1));
    if (index.ok() && count.ok() && *index < *count) {
      return sim::Shard{*index, *count};
    }
  }
  return absl::InvalidArgumentError(
      fmt::format("'{}' is not I/N with I from 0 to N-1, such as 0/4", text));
}

sim::StatusOr<std::string> ParseFolder(std::string_view text) {
  if (text.empty()) return absl::InvalidArgumentError("the folder's name is empty");
  if (text.starts_with('-')) {
    return absl::InvalidArgumentError(
        fmt::format("'{0}' looks like an option; for a folder of that name, write ./{0}", text));
  }
  return std::string(text);
}

// Values are read as scenario files read them, and not by CLI11, which takes 010 for 8.
template <typename Value>
void AddOption(CLI::App& command, const std::string& name, const char* value_name,
               std::optional<Value>& value, sim::StatusOr<Value> (*parse)(std::string_view),
               const std::string& help) {
  const CLI::callback_t take = [&value, parse, name](const CLI::results_t& texts) {
    sim::StatusOr<Value> parsed = parse(texts.at(0));
    if (!parsed.ok()) throw CLI::ValidationError(name, std::string(parsed.status().message()));
    value = *std::move(parsed);
    return true;
  };
  command.add_option(name, take, help)->type_name(value_name);
}

void AddOutputOptions(CLI::App& command, Arguments& arguments) {
  AddOption(command, "--out", "DIR", arguments.out, ParseFolder,
            "Where repro files and reports go (default: hotfire-out)");
  command.add_flag("--json", arguments.json, "Print the summary as JSON, alone on standard output");
}

void AddVerdictOptions(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--require", arguments.requirements,
                  "Accept no excuse for this invariant; may be repeated")
      ->type_name("INVARIANT")
      ->allow_extra_args(false)
      ->delimiter(',');
  AddOutputOptions(command, arguments);
}

void AddSharedOptions(CLI::App& command, Arguments& arguments) {
  command.add_option("--set", arguments.settings, "Override a broker setting; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  AddVerdictOptions(command, arguments);
}

void AddJobs(CLI::App& command, Arguments& arguments) {
  AddOption(command, "--jobs", "N", arguments.jobs, ParseJobs,
            "Worker processes (default: one for each core)");
}

void AddNearby(CLI::App& command, Arguments& arguments) {
  AddOption(command, "--nearby", "COUNT", arguments.nearby, ParseCount,
            "Seeds to try if a repro file passes with a changed digest (default: 50)");
}

void AddNoShrink(CLI::App& command, Arguments& arguments) {
  command.add_flag("--no-shrink", arguments.no_shrink,
                   "Leave failures as large as they were found");
}

CLI::App* AddRun(CLI::App& app, Arguments& arguments) {
  CLI::App& run = *app.add_subcommand("run", "Run scenarios under many seeds");
  run.add_option("SCENARIO", arguments.scenarios,
                 "A file, a folder of them, or a name from 'hotfire list scenarios'")
      ->type_name("")
      ->required();
  AddOption(run, "--seed", "N", arguments.seed, ParseCount,
            "The first seed (default: 1); alone, the only one");
  AddOption(run, "--seeds", "COUNT", arguments.seeds, ParseSeeds, "How many seeds (default: 100)");
  AddOption(run, "--for", "TIME", arguments.time, ParseTimeLimit,
            "Start seeds for this much real time in all, such as 10m");
  AddJobs(run, arguments);
  AddOption(run, "--shard", "I/N", arguments.shard, ParseShard,
            "Only every Nth seed, after the first I; I counts from 0, and merge joins them");
  run.add_flag("--fail-fast", arguments.fail_fast, "Stop at the first seed that fails");
  AddNoShrink(run, arguments);
  AddNearby(run, arguments);
  AddSharedOptions(run, arguments);
  return &run;
}

CLI::App* AddReplay(CLI::App& app, Arguments& arguments) {
  CLI::App& replay =
      *app.add_subcommand("replay", "Run one seed in this process, where a debugger can follow it");
  replay.add_option("REPRO", arguments.scenarios, "A repro file, or a scenario with --seed")
      ->type_name("")
      ->required();
  AddOption(replay, "--seed", "N", arguments.seed, ParseCount, "Which seed of a scenario");
  AddOption(replay, "--until", "TIME", arguments.until, ParseDuration,
            "Stop at this simulated time, unjudged, and print each node's state");
  replay.add_flag("--trace", arguments.trace, "Print each event: steps, frames, appends and logs");
  replay.add_option("--node", arguments.nodes, "Trace only what this node does; may be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->delimiter(',');
  replay.add_option("--message", arguments.message, "Trace only this message, and tell its life")
      ->type_name("ID");
  AddOption(replay, "--from", "TIME", arguments.from, ParseDuration, "Trace from this time on");
  AddOption(replay, "--to", "TIME", arguments.to, ParseDuration, "Trace up to this time");
  replay.add_option("--perfetto", arguments.perfetto, "Write the events as a trace for Perfetto")
      ->type_name("FILE");
  replay.add_option("--graphviz", arguments.graphviz, "Write the causal slice as a Graphviz graph")
      ->type_name("FILE");
  replay.footer(kReplayFooter);
  AddNearby(replay, arguments);
  AddSharedOptions(replay, arguments);
  return &replay;
}

CLI::App* AddShrink(CLI::App& app, Arguments& arguments) {
  CLI::App& shrink =
      *app.add_subcommand("shrink", "Write the smallest run that fails as a repro file does");
  shrink.add_option("REPRO", arguments.scenarios, "A repro file, or a scenario with --seed")
      ->type_name("")
      ->required();
  AddOption(shrink, "--seed", "N", arguments.seed, ParseCount, "Which seed of a scenario");
  AddOption(shrink, "--runs", "COUNT", arguments.runs, ParseSeeds,
            "The most runs to try; a large Plan gets fewer (default: 20000)");
  AddJobs(shrink, arguments);
  AddNearby(shrink, arguments);
  AddSharedOptions(shrink, arguments);
  return &shrink;
}

CLI::App* AddMerge(CLI::App& app, Arguments& arguments) {
  CLI::App& merge = *app.add_subcommand("merge", "Join the shards of a sweep into one result");
  merge.add_option("DIR", arguments.scenarios, "The --out folder of each shard")
      ->type_name("")
      ->required();
  AddJobs(merge, arguments);
  AddNoShrink(merge, arguments);
  AddOutputOptions(merge, arguments);
  return &merge;
}

CLI::App* AddAudit(CLI::App& app, Arguments& arguments) {
  CLI::App& audit = *app.add_subcommand(
      "audit", "Show what a deployment loses, repeats and reorders under each fault");
  audit.add_option("CONF", arguments.scenarios, "Its broker.conf files, or a folder of them")
      ->type_name("")
      ->required();
  audit.add_option("--rocketmq", arguments.rocketmq, "Behave as 4.9 or 5 (default: 5)")
      ->type_name("VERSION");
  audit.add_option("--faults", arguments.faults, "Only these, such as kill,power-loss; or all")
      ->type_name("NAMES")
      ->allow_extra_args(false)
      ->delimiter(',');
  AddOption(audit, "--seed", "N", arguments.seed, ParseCount, "The first seed (default: 1)");
  AddOption(audit, "--seeds", "COUNT", arguments.seeds, ParseSeeds,
            "Runs for each fault (default: 20)");
  AddJobs(audit, arguments);
  audit.add_flag("--lines", arguments.lines, "List every line of the files with its status");
  AddSharedOptions(audit, arguments);
  audit.get_option("--set")->description("Compare with this setting changed; may be repeated");
  return &audit;
}

void AddList(CLI::App& app, Arguments& arguments) {
  CLI::App& list = *app.add_subcommand("list", "List the names that scenarios and options can use");
  list.add_option("WHAT", arguments.subject,
                  "Only scenarios, steps, fault-points, probes, invariants, excuses or settings")
      ->type_name("");
  list.add_flag("--json", arguments.json, "Print them as JSON");
}

CLI::App* AddServe(CLI::App& app, Arguments& arguments) {
  CLI::App& serve = *app.add_subcommand("serve", "Serve a simulated cluster to real clients");
  serve.footer(kServeFooter);
  serve.add_option("CONF", arguments.scenarios, "broker.conf files, or one scenario")
      ->type_name("");
  AddOption(serve, "--port", "N", arguments.served_port, ParsePort,
            "The nameserver's port (default: 9876); 0 picks a free one");
  serve
      .add_option("--listen", arguments.listen,
                  "The IPv4 address to listen on (default: 127.0.0.1)")
      ->type_name("ADDRESS");
  serve
      .add_option("--advertise", arguments.advertise,
                  "The address that routes name, where --listen is 0.0.0.0")
      ->type_name("ADDRESS");
  serve.add_option("--rocketmq", arguments.rocketmq, "Behave as 4.9 or 5 (default: 5)")
      ->type_name("VERSION");
  AddOption(serve, "--seed", "N", arguments.seed, ParseCount,
            "Chooses a scenario's chaos, and what faults destroy (default: 1)");
  serve.add_flag("--trace", arguments.trace, "Print what each node logs, on standard error");
  AddSharedOptions(serve, arguments);
  return &serve;
}

// The server reads the step, so all but these options is left over for it.
CLI::App* AddControl(CLI::App& app, Arguments& arguments) {
  CLI::App& ctl = *app.add_subcommand("ctl", "Carry out a step in a served cluster, now");
  ctl.footer(kControlFooter);
  ctl.allow_extras();
  AddOption(ctl, "--port", "N", arguments.served_port, ParsePort,
            "The server's port (default: that of HOTFIRE_URL or NAMESRV_ADDR, or 9876)");
  ctl.add_flag("--json", arguments.json, "Print the answer as JSON");
  ctl.callback([&] { arguments.order = ctl.remaining(); });
  return &ctl;
}

// Moves what follows "serve ... --" to the arguments, and yields how many words are left.
int TakeCommand(std::span<const char* const> words, Arguments& arguments) {
  const auto dashes = std::ranges::find(words, std::string_view("--"));
  const bool serves = words.size() > 1 && words[1] == std::string_view("serve");
  if (!serves || dashes == words.end()) return static_cast<int>(words.size());
  arguments.command.assign(dashes + 1, words.end());
  if (arguments.command.empty()) throw CLI::ValidationError("--", "a command must follow it");
  return static_cast<int>(dashes - words.begin());
}

CLI::App* AddNode(CLI::App& app, Arguments& arguments) {
  CLI::App& node = *app.add_subcommand("node", "Run one server on real sockets and files");
  node.add_option("ROLE", arguments.role, "namesrv, broker or controller")
      ->type_name("")
      ->required();
  node.add_option("-c,--conf", arguments.conf, "Its settings, in Apache's format")
      ->type_name("CONF");
  AddOption(node, "--store", "DIR", arguments.store, ParseFolder,
            "The only folder that it writes to; a nameserver needs none");
  node.add_option("--listen", arguments.listen,
                  "The IPv4 address to listen on (default: 127.0.0.1)")
      ->type_name("ADDRESS");
  node.add_option("--port", arguments.port, "In place of listenPort; 0 picks a free one")
      ->type_name("N");
  node.add_option("-n,--namesrv", arguments.nameservers, "In place of namesrvAddr")
      ->type_name("HOST:PORT;...");
  node.add_option("--rocketmq", arguments.rocketmq, "Behave as 4.9 or 5 (default: 5)")
      ->type_name("VERSION");
  node.add_option("--set", arguments.settings, "Override a setting; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  node.add_flag("--trace", arguments.trace, "Log every event, such as each refused request");
  return &node;
}

CLI::App* AddCheck(CLI::App& app, Arguments& arguments) {
  CLI::App& check = *app.add_subcommand("check", "Judge a recorded history");
  check.add_option("HISTORY", arguments.history, "A JSON Lines file, or - for standard input")
      ->type_name("")
      ->required();
  AddVerdictOptions(check, arguments);
  return &check;
}

// CLI11 says only that an argument was not expected, so this names the nearest that would be.
std::string Explain(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  const std::vector<std::string> strays = command.remaining();
  if (strays.empty() || (&command != &app && !strays[0].starts_with('-'))) return error.what();
  const bool option = strays[0].starts_with('-');
  std::vector<std::string> known;
  if (option) {
    for (const CLI::Option* each : command.get_options()) {
      if (each->nonpositional()) known.push_back(each->get_name());
    }
  } else {
    for (const CLI::App* each : app.get_subcommands({})) known.push_back(each->get_name());
  }
  const std::string stray = strays[0].substr(0, strays[0].find('='));
  return fmt::format(
      "unknown {} '{}'{}", option ? "option" : "command", stray,
      scenarios::Hint(stray, std::vector<std::string_view>(known.begin(), known.end())));
}

}  // namespace

ExitStatus Dispatch(int argc, const char* const* argv) {
  Arguments arguments{.program = argv[0]};
  CLI::App app(kAbout, "hotfire");
  app.set_version_flag("--version", "hotfire " HOTFIRE_VERSION);
  app.footer(kFooter);
  app.require_subcommand(0, 1);
  const CLI::App* run = AddRun(app, arguments);
  const CLI::App* replay = AddReplay(app, arguments);
  const CLI::App* shrink = AddShrink(app, arguments);
  const CLI::App* merge = AddMerge(app, arguments);
  const CLI::App* audit = AddAudit(app, arguments);
  const CLI::App* serve = AddServe(app, arguments);
  const CLI::App* ctl = AddControl(app, arguments);
  const CLI::App* node = AddNode(app, arguments);
  const CLI::App* check = AddCheck(app, arguments);
  AddList(app, arguments);
  try {
    app.parse(TakeCommand({argv, argv + argc}, arguments), argv);
  } catch (const CLI::Success& request) {
    app.exit(request);  // Prints the help or the version.
    return ExitStatus::kHeld;
  } catch (const CLI::ParseError& error) {
    Complain(Explain(app, error));
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
    Print(stderr, fmt::format("See 'hotfire {}--help'.\n", command));
    return ExitStatus::kBadInput;
  }
  if (app.get_subcommands().empty()) {
    Print(stderr, app.help());
    return ExitStatus::kBadInput;
  }
  if (run->parsed()) return Run(arguments);
  if (shrink->parsed()) return Shrink(arguments);
  if (merge->parsed()) return Merge(arguments);
  if (audit->parsed()) return Audit(arguments);
  if (serve->parsed()) return Serve(arguments);
  if (ctl->parsed()) return Control(arguments);
  if (node->parsed()) return RunNode(arguments);
  if (check->parsed()) return Check(arguments);
  return replay->parsed() ? Replay(arguments) : List(arguments);
}

}  // namespace hotfire::cli
