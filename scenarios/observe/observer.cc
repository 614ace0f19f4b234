#include "hotfire/scenarios/observe/observer.h"

#include "hotfire/scenarios/observe/broker_watch.h"
#include "hotfire/scenarios/observe/facts.h"
#include "hotfire/scenarios/observe/history_file.h"

namespace hotfire::scenarios {
namespace {

// Only brokers deal in messages.
class Unwatched final : public Observer::Connection {
  void OnFrame(sim::Direction /*direction*/, std::string_view /*bytes*/,
               bool /*dropped*/) override {}
};

}  // namespace

struct Observer::State {
  State(const Plan& plan, Cluster& cluster) : notebook(plan, cluster), positions(notebook) {}

  Notebook notebook;
  Positions positions;
  uint64_t connections = 0;
};

Observer::Observer(const Plan& plan, Cluster& cluster)
    : state_(std::make_unique<State>(plan, cluster)) {
  state_->notebook.history.drained = false;
  state_->notebook.history.served = true;
  NoteSettings(state_->notebook);
}

Observer::~Observer() = default;

std::unique_ptr<Observer::Connection> Observer::Connect(NodeId server) {
  auto& [notebook, positions, connections] = *state_;
  if (notebook.cluster.planned()[server].kind != NodeKind::kBroker) {
    return std::make_unique<Unwatched>();
  }
  return std::make_unique<BrokerWatch>(notebook, positions, server, ++connections);
}

void Observer::NoteAdvance(Duration by) {
  if (state_->notebook.IsFull()) return;
  state_->notebook.Add({.delay = std::min(by, kLatestTime), .kind = observed::Kind::kAdvance});
}

void Observer::NoteReset(std::string_view group) {
  Notebook& notebook = state_->notebook;
  if (notebook.IsFull()) return;
  notebook.Add({.group = notebook.NameOf(group), .kind = observed::Kind::kReset});
}

observed::History Observer::Finish(Duration origin) && {
  observed::History& history = state_->notebook.history;
  std::erase_if(history.events,
                [](const observed::Event& event) { return event.line == 0 || !IsWritable(event); });
  NoteFaults(state_->notebook);
  Sort(history);
  for (observed::Event& event : history.events) {
    event.at = std::max(event.at, origin) - origin;
    if (event.until != observed::kNoTime) event.until = std::max(event.until, origin) - origin;
  }
  NumberLines(history);
  return std::move(history);
}

}  // namespace hotfire::scenarios
