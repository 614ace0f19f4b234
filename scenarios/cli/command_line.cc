// The grammar of the command line.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/completion.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/help.h"
#include "hotfire/scenarios/cli/option_values.h"
#include "hotfire/scenarios/cli/schema.h"
#include "hotfire/scenarios/plan/nearest.h"
#include "hotfire/scenarios/plan/units.h"

namespace hotfire::cli {
namespace {

using scenarios::ParseCount;
using scenarios::ParseDuration;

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

CLI::Option* AddRepeated(CLI::App& command, const char* name, const char* value_name,
                         std::vector<std::string>& values, const char* help) {
  return command.add_option(name, values, help)->type_name(value_name)->allow_extra_args(false);
}

template <typename Value>
void AddOperand(CLI::App& command, const char* name, Value& value, const char* help) {
  command.add_option(name, value, help)->type_name("")->required();
}

void AddOutputOptions(CLI::App& command, Arguments& arguments) {
  AddOption(command, "--out", "DIR", arguments.out, ParseFolder,
            "Where repro files and reports go (default: hotfire-out)");
  command.add_flag("--json", arguments.json, "Print the summary as JSON, alone on standard output");
}

void AddVerdictOptions(CLI::App& command, Arguments& arguments) {
  AddRepeated(command, "--require", "INVARIANT", arguments.requirements,
              "Accept no excuse for this invariant; may be repeated")
      ->delimiter(',');
  AddOutputOptions(command, arguments);
}

void AddSharedOptions(CLI::App& command, Arguments& arguments) {
  AddRepeated(command, "--set", "KEY=VALUE", arguments.settings,
              "Override a broker setting; may be repeated");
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

void AddVersion(CLI::App& command, Arguments& arguments) {
  command.add_option("--rocketmq", arguments.rocketmq, "Behave as 4.9 or 5 (default: 5)")
      ->type_name("VERSION");
}

void AddListen(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--listen", arguments.listen,
                  "The IPv4 address to listen on (default: 127.0.0.1)")
      ->type_name("ADDRESS");
}

void AddRepro(CLI::App& command, Arguments& arguments) {
  AddOperand(command, "REPRO", arguments.scenarios, "A repro file, or a scenario with --seed");
  AddOption(command, "--seed", "N", arguments.seed, ParseCount, "Which seed of a scenario");
}

void AddRun(CLI::App& run, Arguments& arguments) {
  AddOperand(run, "SCENARIO", arguments.scenarios,
             "A file, a folder of them, or a name from 'hotfire list scenarios'");
  AddOption(run, "--seed", "N", arguments.seed, ParseCount,
            "The first seed (default: 1); alone, the only one");
  AddOption(run, "--seeds", "COUNT", arguments.seeds, ParsePositive,
            "How many seeds (default: 100)");
  AddOption(run, "--for", "TIME", arguments.time, ParseTimeLimit,
            "Start seeds for this much real time in all, such as 10m");
  AddJobs(run, arguments);
  AddOption(run, "--shard", "I/N", arguments.shard, ParseShard,
            "Only every Nth seed, after the first I; I counts from 0, and merge joins them");
  run.add_flag("--fail-fast", arguments.fail_fast, "Stop at the first seed that fails");
  AddNoShrink(run, arguments);
  AddNearby(run, arguments);
  AddSharedOptions(run, arguments);
}

void AddReplay(CLI::App& replay, Arguments& arguments) {
  AddRepro(replay, arguments);
  AddOption(replay, "--until", "TIME", arguments.until, ParseDuration,
            "Stop at this simulated time, unjudged, and print each node's state");
  replay.add_flag("--trace", arguments.trace, "Print each event: steps, frames, appends and logs");
  AddRepeated(replay, "--node", "NAME", arguments.nodes,
              "Trace only what this node does; may be repeated")
      ->delimiter(',');
  replay.add_option("--message", arguments.message, "Trace only this message, and tell its life")
      ->type_name("ID");
  AddOption(replay, "--from", "TIME", arguments.from, ParseDuration, "Trace from this time on");
  AddOption(replay, "--to", "TIME", arguments.to, ParseDuration, "Trace up to this time");
  replay.add_option("--perfetto", arguments.perfetto, "Write the events as a trace for Perfetto")
      ->type_name("FILE");
  replay.add_option("--graphviz", arguments.graphviz, "Write the causal slice as a Graphviz graph")
      ->type_name("FILE");
  AddNearby(replay, arguments);
  AddSharedOptions(replay, arguments);
}

void AddShrink(CLI::App& shrink, Arguments& arguments) {
  AddRepro(shrink, arguments);
  AddOption(shrink, "--runs", "COUNT", arguments.runs, ParsePositive,
            "The most runs to try; a large scenario gets fewer (default: 20000)");
  AddJobs(shrink, arguments);
  AddNearby(shrink, arguments);
  AddSharedOptions(shrink, arguments);
}

void AddMerge(CLI::App& merge, Arguments& arguments) {
  AddOperand(merge, "DIR", arguments.scenarios, "The --out folder of each shard");
  AddJobs(merge, arguments);
  AddNoShrink(merge, arguments);
  AddOutputOptions(merge, arguments);
}

void AddAudit(CLI::App& audit, Arguments& arguments) {
  AddOperand(audit, "CONF", arguments.scenarios, "Its broker.conf files, or a folder of them");
  AddVersion(audit, arguments);
  AddRepeated(audit, "--faults", "FAULTS", arguments.faults,
              "Only these, such as kill,power-loss; or all")
      ->delimiter(',');
  AddOption(audit, "--seed", "N", arguments.seed, ParseCount, "The first seed (default: 1)");
  AddOption(audit, "--seeds", "COUNT", arguments.seeds, ParsePositive,
            "Runs for each fault (default: 20)");
  AddJobs(audit, arguments);
  audit.add_flag("--lines", arguments.lines, "List every line of the files with its status");
  AddSharedOptions(audit, arguments);
  audit.get_option("--set")->description("Compare with this setting changed; may be repeated");
}

void AddList(CLI::App& list, Arguments& arguments) {
  list.add_option("WHAT", arguments.subject,
                  "Only one list, such as scenarios, steps or invariants")
      ->type_name("");
  list.add_flag("--json", arguments.json, "Print them as JSON");
}

void AddServe(CLI::App& serve, Arguments& arguments) {
  serve.add_option("CONF", arguments.scenarios, "broker.conf files, or one scenario")
      ->type_name("");
  AddOption(serve, "--port", "N", arguments.served_port, ParsePort,
            "The nameserver's port (default: 9876); 0 picks a free one");
  AddListen(serve, arguments);
  serve
      .add_option("--advertise", arguments.advertise,
                  "The address that routes name, where --listen is 0.0.0.0")
      ->type_name("ADDRESS");
  AddVersion(serve, arguments);
  AddOption(serve, "--seed", "N", arguments.seed, ParseCount,
            "Chooses a scenario's chaos, and what faults destroy (default: 1)");
  serve.add_flag("--trace", arguments.trace, "Print what each node logs, on standard error");
  AddSharedOptions(serve, arguments);
}

// The server reads the step, so all but these options is left over for it.
void AddControl(CLI::App& ctl, Arguments& arguments) {
  ctl.allow_extras();
  AddOption(ctl, "--port", "N", arguments.served_port, ParsePort,
            "The server's port (default: that of HOTFIRE_URL or NAMESRV_ADDR, or 9876)");
  ctl.add_flag("--json", arguments.json, "Print the answer as JSON");
  ctl.callback([&] { arguments.order = ctl.remaining(); });
}

void AddNode(CLI::App& node, Arguments& arguments) {
  AddOperand(node, "ROLE", arguments.role, "namesrv, broker or controller");
  node.add_option("-c,--conf", arguments.conf, "Its settings, in Apache's format")
      ->type_name("CONF");
  AddOption(node, "--store", "DIR", arguments.store, ParseFolder,
            "The only folder that it writes to; a nameserver needs none");
  AddListen(node, arguments);
  node.add_option("--port", arguments.port, "In place of listenPort; 0 picks a free one")
      ->type_name("N");
  node.add_option("-n,--namesrv", arguments.nameservers, "In place of namesrvAddr")
      ->type_name("HOST:PORT;...");
  AddVersion(node, arguments);
  AddRepeated(node, "--set", "KEY=VALUE", arguments.settings,
              "Override a setting; may be repeated");
  node.add_flag("--trace", arguments.trace, "Log every event, such as each refused request");
}

void AddCheck(CLI::App& check, Arguments& arguments) {
  AddOperand(check, "HISTORY", arguments.history, "A JSON Lines file, or - for standard input");
  AddVerdictOptions(check, arguments);
}

void AddCompletion(CLI::App& completion, Arguments& arguments) {
  AddOperand(completion, "SHELL", arguments.subject, "bash, zsh or fish");
}

struct Command {
  const char* name;
  void (*define)(CLI::App&, Arguments&);
  ExitStatus (*carry_out)(const Arguments&);
};

constexpr auto kCommands = std::to_array<Command>({
    {"run", AddRun, Run},
    {"replay", AddReplay, Replay},
    {"shrink", AddShrink, Shrink},
    {"merge", AddMerge, Merge},
    {"audit", AddAudit, Audit},
    {"serve", AddServe, Serve},
    {"ctl", AddControl, Control},
    {"node", AddNode, RunNode},
    {"check", AddCheck, Check},
    {"list", AddList, List},
    {"schema", [](CLI::App&, Arguments&) {}, PrintSchema},
    {"completion", AddCompletion, PrintCompletionScript},
});

Syntax SyntaxOf(const CLI::App& command) {
  Syntax syntax{.name = command.get_name(), .meaning = command.get_description()};
  for (const CLI::Option* option : command.get_options()) {
    if (!option->nonpositional()) {
      syntax.operand = option->get_name();
      syntax.operand_repeats = option->get_expected_max() > 1;
    }
    const std::string value = option->get_items_expected_max() > 0 ? option->get_type_name() : "";
    for (const std::string& name : option->get_lnames()) {
      syntax.options.push_back({"--" + name, option->get_description(), value});
    }
    for (const std::string& name : option->get_snames()) {
      syntax.options.push_back({"-" + name, option->get_description(), value});
    }
  }
  for (const CLI::App* each : command.get_subcommands({}))
    syntax.commands.push_back(SyntaxOf(*each));
  return syntax;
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
  CLI::App app(HelpOf("hotfire").about, "hotfire");
  app.set_version_flag("--version", "hotfire " HOTFIRE_VERSION);
  app.footer(HelpOf("hotfire").footer);
  app.require_subcommand(0, 1);
  for (const Command& command : kCommands) {
    const Help& help = HelpOf(command.name);
    command.define(*app.add_subcommand(command.name, help.about)->footer(help.footer), arguments);
  }
  if (argc > 2 && argv[1] == kCompleteCommand) {
    Print(stdout, Complete(SyntaxOf(app), {argv + 2, argv + argc}));
    return ExitStatus::kHeld;
  }
  std::vector<const char*> words(argv, argv + argc);
  // "help run" is "run --help".
  if (argc > 1 && words[1] == std::string_view("help")) {
    words.erase(words.begin() + 1);
    words.push_back("--help");
  }
  try {
    app.parse(TakeCommand(words, arguments), words.data());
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
  const std::string& name = app.get_subcommands()[0]->get_name();
  return std::ranges::find(kCommands, name, &Command::name)->carry_out(arguments);
}

}  // namespace hotfire::cli
