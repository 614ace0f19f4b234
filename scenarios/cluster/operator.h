// The person with mqadmin: carries out the admin steps and, once the cluster has settled, asks the
// nameservers for routes and the masters for a few of their records.
#pragma once

#include <deque>
#include <functional>

#include "hotfire/broker/client/admin.h"
#include "hotfire/scenarios/cluster/recorder.h"
#include "hotfire/sim/runtime/semaphore.h"

namespace hotfire::scenarios {

// Its node, `admin`, joins the world with its first job. No fault strikes it.
class Operator {
 public:
  Operator(const Plan& plan, Recorder& recorder, sim::World& world)
      : plan_(plan), recorder_(recorder), history_(recorder.history()), world_(world) {}

  void Resize(const Step& step);
  void Reset(const Step& step);
  void SendOnErrand(const Step& step);
  // The first call only.
  void Audit();

  bool busy() const { return unfinished_ > 0; }

 private:
  // Is called again after a pause for as long as it fails.
  using Job = std::function<sim::Task<sim::Status>(broker::Admin&)>;
  // The jobs of one line go one at a time. Each topic or group has its own, so that a job which is
  // refused for good holds up no other's.
  struct Line {
    auto operator<=>(const Line&) const = default;

    uint32_t server;
    std::string_view subject;
  };

  void Assign(Line line, Job job);
  sim::Task<> Run(sim::Host& host);
  sim::Task<> Work(sim::Host& host, broker::Admin& admin, sim::Mutex& turn, Job job);
  sim::Task<sim::Status> CheckRoute(broker::Admin& admin, size_t sighting);
  sim::Task<sim::Status> LookUp(broker::Admin& admin, model::Lookup lookup, bool is_final);
  sim::Task<sim::Status> Attend(const Step& errand);
  void SampleRecords();

  const Plan& plan_;
  Recorder& recorder_;
  model::History& history_;
  sim::World& world_;
  std::deque<std::pair<Line, Job>> waiting_;
  size_t unfinished_ = 0;
  bool hired_ = false;
  std::optional<size_t> audited_elections_;  // How many there had been at the last audit.
  sim::Host* host_ = nullptr;
  sim::Signal* assigned_ = nullptr;
};

}  // namespace hotfire::scenarios
