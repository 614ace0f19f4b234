// `hotfire ctl`: one order to a running `hotfire serve`, which reads and checks it.
#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/scenarios/cli/commands.h"
#include "hotfire/scenarios/cli/console.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/serve/http.h"

namespace hotfire::cli {
namespace {

// A variable may name a real cluster, which ctl must neither contact nor take for the default one.
sim::StatusOr<sim::Address> FindServer(const Arguments& arguments) {
  if (arguments.served_port) return sim::Address{sim::kLoopback, *arguments.served_port};
  for (const char* name : {"HOTFIRE_URL", "NAMESRV_ADDR"}) {
    const char* value = std::getenv(name);
    std::string_view text = scenarios::Trim(value == nullptr ? "" : value);
    if (text.empty()) continue;
    if (text.starts_with("http://")) text.remove_prefix(7);
    std::string first(text.substr(0, text.find_first_of(";/")));
    if (first.starts_with("localhost:")) first.replace(0, first.find(':'), "127.0.0.1");
    const std::optional<sim::Address> address = sim::Address::Parse(first);
    if (address && address->ip >> 24 == sim::kLoopback >> 24) return *address;
    return absl::InvalidArgumentError(
        fmt::format("{} is {}, which is no loopback address and port; --port names the server",
                    name, scenarios::Quote(value)));
  }
  return sim::Address{sim::kLoopback, broker::kNameserverPort};
}

}  // namespace

ExitStatus Control(const Arguments& arguments) {
  if (arguments.order == std::vector<std::string>{"help"}) {
    const std::array words = {arguments.program.c_str(), "ctl", "--help"};
    return Dispatch(words.size(), words.data());
  }
  std::string order;
  for (const std::string& word : arguments.order) order += word + ' ';
  if (order.empty()) {
    return BadInput(
        absl::InvalidArgumentError("ctl needs a step, such as 'status'; see 'hotfire ctl --help'"));
  }
  const sim::StatusOr<sim::Address> server = FindServer(arguments);
  if (!server.ok()) return BadInput(server.status());
  const sim::StatusOr<serve::HttpReply> reply = serve::PostOrder(*server, order, arguments.json);
  if (!reply.ok()) return Unfinished(reply.status());
  if (reply->status == 200 || arguments.json) {
    Print(stdout, reply->body);
  } else {
    Complain(scenarios::Trim(reply->body));
  }
  if (reply->status == 200) return ExitStatus::kHeld;
  return reply->status == 400 ? ExitStatus::kBadInput : ExitStatus::kUnfinished;
}

}  // namespace hotfire::cli
