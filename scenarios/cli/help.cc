#include "hotfire/scenarios/cli/help.h"

#include <algorithm>
#include <array>

#include "hotfire/sim/runtime/assert.h"

namespace hotfire::cli {
namespace {

constexpr auto kHelp = std::to_array<Help>({
    {"hotfire",
     R"(Runs a RocketMQ-compatible cluster on a virtual clock, network and disk, injects faults, and
checks what became of every message. The same scenario and seed always give the same run.
)",
     R"(Examples:
  hotfire list scenarios
  hotfire run broker-crash                        # 100 seeds of a library scenario
  hotfire run power-loss --require no-loss        # fails, and tells how a message was lost
  hotfire audit conf/                             # what your broker.conf files can lose
  hotfire serve --port 0 -- mvn test              # a cluster for real clients, while a command runs

'hotfire COMMAND --help' has each command's options and more examples.
Exit status: 0 all held; 1 a violation or an unmet expect; 2 bad input; 3 could not finish.)"},

    {"run", "Run scenarios under many seeds", R"(Examples:
  hotfire run broker-crash                        # 100 seeds of a library scenario
  hotfire run power-loss --require no-loss        # fails: no excuse for a lost message
  hotfire run my.yaml --for 10m --set flushDiskType=SYNC_FLUSH

Exit status: 0 all held; 1 a violation or an unmet expect; 2 bad input; 3 could not finish.)"},

    {"replay", "Run one seed in this process, where a debugger can follow it",
     R"(With --out it writes report.html, with the run's timeline, whether or not the run fails.

Examples:
  hotfire replay hotfire-out/REPRO.yaml           # fails again, in the same way
  hotfire replay power-loss --seed 7 --trace --from 20s --to 21s
  hotfire replay failover --seed 1 --message 400  # the life of one message

To stop in a debugger at each event that the trace prints:
  gdb -ex 'break hotfire_event' -ex run --args hotfire replay REPRO --node broker-a-0 --from 20s)"},

    {"shrink", "Write the smallest run that fails as a repro file does", R"(Example:
  hotfire shrink hotfire-out/REPRO.yaml           # reports the small run, which still fails)"},

    {"merge", "Join the shards of a sweep into one result", R"(Example:
  hotfire run broker-crash --shard 0/2 --out shard-0
  hotfire run broker-crash --shard 1/2 --out shard-1
  hotfire merge shard-0 shard-1)"},

    {"audit", "Show what a deployment loses, repeats and reorders under each fault",
     R"(A loss gives exit status 0, unless --require no-loss says otherwise.

Examples:
  hotfire audit conf/
  hotfire audit conf/ --faults power-loss --set flushDiskType=SYNC_FLUSH     # before and after)"},

    {"serve", "Serve a simulated cluster to real clients",
     R"(After --, a command to run while it serves. It gets NAMESRV_ADDR, ROCKETMQ_NAME_SERVER and
HOTFIRE_URL, and its exit status is passed on.

Examples:
  hotfire serve                                   # one nameserver and one broker, until Ctrl-C
  hotfire serve --port 0 -- mvn test
  hotfire serve conf/*.properties --set flushDiskType=SYNC_FLUSH)"},

    {"ctl", "Carry out a step in a served cluster, now",
     R"(Real clients are the node 'app'. 'hotfire list steps' has the steps of a scenario; these are more:
  advance TIME [--patience 5s]                    fires the delays, retries and checks of that span
  redeliver [--group NAME] [--topic NAME]         consumers get again what they have had
  status

Examples:
  hotfire ctl '{partition: [[app], [broker-a.master]], for: 10s}'
  hotfire ctl lose-reply send
  hotfire ctl kill broker-a-0 --for 5s
  hotfire ctl advance 5h

Exit status: 0 done; 2 bad input; 3 no server, or it could not be done.)"},

    {"node", "Run one server on real sockets and files", R"(Example:
  hotfire node namesrv &
  hotfire node broker --store data -n localhost:9876 &)"},

    {"check", "Judge a recorded history", R"(Example:
  hotfire check hotfire-out/history.jsonl         # what 'hotfire serve' recorded)"},

    {"list", "List the names that scenarios and options can use", R"(Examples:
  hotfire list scenarios
  hotfire list invariants --json)"},

    {"schema", "Print the JSON Schema of scenario files, for an editor", R"(Example:
  hotfire schema > scenario.schema.json

Then start a scenario with this line:
  # yaml-language-server: $schema=scenario.schema.json)"},

    {"completion", "Print a shell's completion script", R"(Example:
  hotfire completion bash > hotfire.bash

Or, in the shell's start-up file:
  source <(hotfire completion bash)               # ~/.bashrc
  source <(hotfire completion zsh)                # ~/.zshrc, after compinit
  hotfire completion fish | source                # ~/.config/fish/config.fish)"},
});

}  // namespace

const Help& HelpOf(std::string_view command) {
  const auto* found = std::ranges::find(kHelp, command, &Help::command);
  HOTFIRE_ASSERT(found != kHelp.end());
  return *found;
}

}  // namespace hotfire::cli
