// The commands of the program `hotfire`, which docs/commands.md describes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/sim/runtime/time.h"
#include "hotfire/sim/search/sweep.h"

namespace hotfire::cli {

enum class ExitStatus { kHeld = 0, kViolation = 1, kBadInput = 2, kUnfinished = 3 };

// The command line, with an option empty unless it was given.
struct Arguments {
  std::string program;  // As it was called, for the replay command.
  std::vector<std::string> scenarios;
  std::vector<std::string> settings;
  std::vector<std::string> requirements;
  std::optional<uint64_t> seed;
  std::optional<std::string> out;
  bool json = false;

  // Only for run.
  std::optional<uint64_t> seeds;
  std::optional<sim::Duration> time;
  std::optional<unsigned> jobs;
  std::optional<sim::Shard> shard;
  bool fail_fast = false;
  bool no_shrink = false;
  std::optional<uint64_t> nearby;

  // Only for shrink.
  std::optional<uint64_t> runs;

  // Only for replay.
  std::optional<sim::Duration> until;
  bool trace = false;
  std::vector<std::string> nodes;
  std::optional<std::string> message;
  std::optional<sim::Duration> from;
  std::optional<sim::Duration> to;
  std::optional<std::string> perfetto;
  std::optional<std::string> graphviz;

  // Only for audit.
  std::vector<std::string> faults;
  bool lines = false;

  // Only for list.
  std::string subject;

  // Only for node.
  std::string role;
  std::optional<std::string> conf;
  std::optional<std::string> store;
  std::optional<std::string> listen;
  std::optional<std::string> port;
  std::optional<std::string> nameservers;
  std::optional<std::string> rocketmq;

  // Only for check.
  std::string history;

  // Only for serve and ctl.
  std::optional<uint16_t> served_port;
  std::optional<std::string> advertise;
  std::vector<std::string> command;
  std::vector<std::string> order;
};

ExitStatus Run(const Arguments& arguments);
ExitStatus Replay(const Arguments& arguments);
ExitStatus Shrink(const Arguments& arguments);
ExitStatus Merge(const Arguments& arguments);
ExitStatus Audit(const Arguments& arguments);
ExitStatus List(const Arguments& arguments);
// With a command, it may yield that command's status, which is any from 0 to 255.
ExitStatus Serve(const Arguments& arguments);
ExitStatus Control(const Arguments& arguments);
ExitStatus RunNode(const Arguments& arguments);
ExitStatus Check(const Arguments& arguments);

// Reads the command line and carries it out.
ExitStatus Dispatch(int argc, const char* const* argv);

}  // namespace hotfire::cli
