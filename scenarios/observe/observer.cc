#include "hotfire/scenarios/observe/observer.h"

namespace hotfire::scenarios {
namespace {

class Unwatched final : public Observer::Connection {
  void OnFrame(sim::Direction, std::string_view, bool) override {}
};

}  // namespace

struct Observer::State {};

Observer::Observer(const Plan&, Cluster&) {}
Observer::~Observer() = default;
std::unique_ptr<Observer::Connection> Observer::Connect(NodeId) {
  return std::make_unique<Unwatched>();
}
void Observer::NoteAdvance(Duration) {}
void Observer::NoteReset(std::string_view) {}
model::observed::History Observer::Finish() && { return {}; }

}  // namespace hotfire::scenarios
