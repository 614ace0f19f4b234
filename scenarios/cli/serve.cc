// `hotfire serve`: the simulated cluster on real sockets, until a signal or the end of a command.
#include <fmt/core.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "hotfire/scenarios/cli/check.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/out_folder.h"
#include "hotfire/scenarios/cli/publish.h"
#include "hotfire/scenarios/cli/serve_command.h"
#include "hotfire/scenarios/cli/serve_inputs.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/serve/server.h"

namespace hotfire::cli {
namespace {

sim::StatusOr<uint32_t> ParseIp(std::string_view option, const std::string& text) {
  if (text == "localhost") return sim::kLoopback;
  if (const auto address = sim::Address::Parse(text + ":1")) return address->ip;
  return absl::InvalidArgumentError(fmt::format("{}: {} is not an IPv4 address, such as 0.0.0.0",
                                                option, scenarios::Quote(text)));
}

sim::StatusOr<serve::ServerOptions> OptionsOf(const Arguments& arguments) {
  const auto ip = ParseIp("--listen", arguments.listen.value_or("localhost"));
  if (!ip.ok()) return ip.status();
  sim::StatusOr<uint32_t> advertised = *ip == 0 ? sim::kLoopback : *ip;
  if (arguments.advertise) advertised = ParseIp("--advertise", *arguments.advertise);
  if (!advertised.ok()) return advertised.status();
  serve::ServerOptions options{
      .listen = {*ip, arguments.served_port.value_or(broker::kNameserverPort)},
      .advertised = *advertised,
      .complain = Complain};
  if (arguments.trace) {
    options.log = [](const sim::LogRecord& record) { Print(stderr, ToString(record) + '\n'); };
  }
  return options;
}

// Spring Boot binds rocketmq.name-server from its own spelling and from an older one.
Command::Variables VariablesOf(const serve::Server& server) {
  const std::string nameservers = server.Nameservers();
  return {{"NAMESRV_ADDR", nameservers},
          {"ROCKETMQ_NAME_SERVER", nameservers},
          {"ROCKETMQ_NAMESERVER", nameservers},
          {"HOTFIRE_URL", fmt::format("http://127.0.0.1:{}", server.address().port)}};
}

// Yields the command's exit status, or 0 if there is none.
int ServeUntilEnd(const Arguments& arguments, serve::Server& server) {
  std::optional<Command> command;
  std::vector<int> signals = {SIGCHLD};
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    // nohup means it to stay ignored.
    if (signal != SIGHUP || std::signal(signal, SIG_IGN) != SIG_IGN) signals.push_back(signal);
  }
  server.bridge().OnSignals(signals, [&](int signal) {
    // A command that is asked to stop may still need the cluster to do so.
    if (command && signal != SIGCHLD) command->Forward(signal);
    if (command ? command->Poll().has_value() : signal != SIGCHLD) server.bridge().Quit();
  });
  Print(ProseStream(arguments), fmt::format("ready namesrv={}\n", ToString(server.address())));
  if (!arguments.command.empty()) {
    command.emplace(arguments.command, VariablesOf(server), ProseStream(arguments));
  }
  server.Run();
  return command ? command->Poll().value_or(0) : 0;
}

}  // namespace

ExitStatus Serve(const Arguments& arguments) {
  const sim::StatusOr<scenarios::Scenario> scenario = LoadServed(arguments);
  if (!scenario.ok()) return BadInput(scenario.status());
  const sim::StatusOr<serve::ServerOptions> options = OptionsOf(arguments);
  if (!options.ok()) return BadInput(options.status());
  const serve::Setup setup =
      serve::SetupOf(*scenario, arguments.seed.value_or(scenario->plan.seed));
  serve::Server server(setup, *options);
  const sim::Status started = server.Start();
  if (absl::IsAlreadyExists(started)) {
    Complain(fmt::format("{}; --port chooses another port, and --port 0 a free one",
                         sim::MessageOf(started)));
    return ExitStatus::kUnfinished;
  }
  if (!started.ok()) return absl::IsUnavailable(started) ? Unfinished(started) : BadInput(started);
  // With no --out it serves even from a folder that it cannot write, and complains as it ends.
  const sim::Status begun = PublishUnfinished(arguments);
  if (!begun.ok() && arguments.out) return CannotBegin(begun);
  std::remove((OutFolder(arguments).path() / kServedHistory).c_str());
  for (const std::string& note : setup.notes) Complain("note: " + note);
  if (setup.plan.cluster.nameservers > 1) {
    Complain("note: the nameservers are " + server.Nameservers());
  }
  const int passed_on = ServeUntilEnd(arguments, server);
  const ExitStatus verdict =
      ReportServed(arguments, scenario->name, server.Finish(), setup.plan.require);
  return passed_on != 0 ? static_cast<ExitStatus>(passed_on) : verdict;
}

}  // namespace hotfire::cli
