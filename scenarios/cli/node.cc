// `hotfire node`: one server as an ordinary process.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "hotfire/broker/nameserver/nameserver.h"
#include "hotfire/broker/store/disk_gate.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/cli/node_setup.h"
#include "hotfire/sim/runtime/task_group.h"

namespace hotfire::cli {
namespace {

void Note(std::string_view text) { Complain(fmt::format("note: {}", text)); }

// The rest can come with every message or request.
bool IsForOperators(std::string_view event) {
  constexpr auto kEvents = std::to_array<std::string_view>(
      {"broker-left", "cleaned", "elected", "index-rebuilt", "puts-refused", "puts-resumed",
       "raft-admitted", "raft-leader", "recovered", "registered", "replication-ended", "role",
       "slave-connected", "slave-disconnected", "stop", "sync-set"});
  return event.ends_with("-failed") || std::ranges::count(kEvents, event) > 0;
}

// Apache's marks are for the whole file system, which here is seldom the broker's alone.
sim::Task<> KeepExplainingDiskUse(sim::Host& host, const NodeSetup& setup) {
  const broker::BrokerSettings& settings = setup.broker.settings;
  const broker::BrokerSettings::Marks marks = settings.DiskMarks();
  const int64_t force = std::min(marks.force, marks.refuse);
  for (std::string told;; co_await host.Sleep(settings.clean_resource_interval)) {
    const sim::StatusOr<sim::DiskUsage> usage = co_await host.disk().Usage();
    if (!usage.ok()) continue;
    const int64_t used = broker::PercentUsed(*usage);
    std::string effects;
    if (used > marks.refuse) {
      effects += fmt::format(" Above {}% it refuses every send, until use is back at {}%.",
                             marks.refuse, force);
    }
    if (used > force && settings.clean_file_forcibly_enable) {
      effects += fmt::format(
          " Above {}% it deletes all but the last commit log file, read or not, unless "
          "cleanFileForciblyEnable is false.",
          force);
    }
    if (std::exchange(told, effects) == effects || effects.empty()) continue;
    Note(fmt::format(
        "the file system of {} is {}% full, and the broker acts on that as Apache's does.{} "
        "Free some space, or put --store on another disk.",
        setup.live.root, used, effects));
  }
}

void SayReady(const NodeSetup& setup) {
  Print(stdout, fmt::format("ready {}={}\n", setup.live.name, ToString(setup.address)));
}

// A nameserver listens before it first waits.
sim::Task<> SayReadyNext(const NodeSetup& setup) {
  SayReady(setup);
  co_return;
}

sim::Task<> Serve(sim::Host& host, const NodeSetup& setup, sim::Status& ended) {
  sim::TaskGroup beside(host);
  if (setup.role == Role::kNameserver) {
    beside.Spawn(SayReadyNext(setup));
    ended = co_await broker::RunNameserver(host, setup.broker.settings.version, setup.address.port);
  } else if (setup.role == Role::kBroker) {
    beside.Spawn(KeepExplainingDiskUse(host, setup));
    ended = co_await broker::RunBroker(host, setup.broker);
  } else {
    ended = co_await broker::RunController(host, setup.controller);
  }
}

// As the JVM does: a broker holds a descriptor for each queue's file and each connection.
void RaiseDescriptorLimit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

ExitStatus Failed(const sim::Status& status) {
  return absl::IsInvalidArgument(status) ? BadInput(status) : Unfinished(status);
}

}  // namespace

ExitStatus RunNode(const Arguments& arguments) {
  sim::StatusOr<NodeSetup> setup = SetUpNode(arguments);
  if (!setup.ok()) return Failed(setup.status());
  for (const std::string& note : setup->notes) Note(note);
  RaiseDescriptorLimit();
  std::signal(SIGPIPE, SIG_IGN);  // A server outlives whoever reads its log.
  setup->broker.on_ready = [&] { SayReady(*setup); };
  setup->live.log = [&](const sim::LogRecord& record) {
    if (record.event == "serving" && setup->role == Role::kController) SayReady(*setup);
    if (arguments.trace || IsForOperators(record.event)) Print(stderr, ToString(record) + '\n');
  };
  sim::Status ended;
  const sim::Status hosted =
      RunLive(setup->live, [&](sim::Host& host) { return Serve(host, *setup, ended); });
  if (!hosted.ok()) return Failed(hosted);
  if (ended.ok()) return ExitStatus::kHeld;
  Complain(fmt::format("{}: {}", arguments.store.value_or(arguments.role), sim::MessageOf(ended)));
  return ExitStatus::kUnfinished;
}

}  // namespace hotfire::cli
