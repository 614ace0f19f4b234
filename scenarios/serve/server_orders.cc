// How a served cluster carries out its scenario's steps, and the orders of `ctl`.
#include <fmt/core.h>

#include <algorithm>

#include "hotfire/scenarios/plan/steps.h"
#include "hotfire/scenarios/plan/text.h"
#include "hotfire/scenarios/serve/server.h"
#include "hotfire/scenarios/serve/status_report.h"

namespace hotfire::serve {
namespace {

using scenarios::NodeId;
using scenarios::Step;
using scenarios::StepKind;
using namespace std::chrono_literals;

// For what a step sets off, such as a restarted broker's registration, before the caller goes on.
constexpr Duration kEffects = 1ms;

std::string_view StateOf(const sim::Node& node) {
  if (!node.running()) return "down";
  return node.paused() ? "paused" : "running";
}

}  // namespace

sim::Task<> Server::FireSteps(sim::Host& host) {
  const Instant ready = host.Now();
  sim::TaskGroup slow(host);
  for (const Step& step : setup_.steps) {
    if (host.Now() < ready + step.at) co_await host.SleepUntil(ready + step.at);
    if (step.subject.empty()) {
      injector_->Inject(step);
    } else {
      slow.Spawn(FireOrComplain(host, step));
    }
  }
  co_await slow.Join();
}

sim::Task<> Server::FireOrComplain(sim::Host& host, Step step) {
  const sim::Status status = co_await Fire(host, step);
  if (status.ok()) co_return;
  options_.complain(fmt::format("the step '{}' at {} failed: {}", NameOf(step.kind),
                                sim::ToString(step.at), sim::MessageOf(status)));
}

sim::Task<sim::Status> Server::Fire(sim::Host& host, Step step) {
  if (step.subject.empty()) {
    step.at = cluster_->world().now();
    injector_->Inject(std::move(step));
    co_return absl::OkStatus();
  }
  Admin admin(host, setup_.plan, *cluster_);
  if (step.kind == StepKind::kResizeTopic) {
    co_return co_await admin.Resize(step.subject, static_cast<int32_t>(step.count));
  }
  observer_->NoteReset(step.subject);
  co_return co_await admin.Reset(step.subject, began_ + step.by);
}

sim::Task<sim::StatusOr<Answer>> Server::Obey(sim::Host& host, std::string text) {
  const sim::StatusOr<Order> order = ReadOrder(text, setup_.plan);
  HOTFIRE_CO_TRY(order.status());
  if (const auto* advance = std::get_if<AdvanceOrder>(&*order)) {
    co_await clients_->Advance(advance->span, advance->patience);
    co_return Done(fmt::format("the cluster is now {} ahead", sim::ToString(bridge_.ahead())));
  }
  if (const auto* redeliver = std::get_if<RedeliverOrder>(&*order)) {
    co_return co_await Redeliver(host, *redeliver);
  }
  if (std::holds_alternative<StatusOrder>(*order)) co_return co_await Status(host);
  const Step& step = std::get<Step>(*order);
  const auto& announced = cluster_->recorder().history().interventions;
  const size_t before = announced.size();
  HOTFIRE_CO_TRY(co_await Fire(host, step));
  std::string what = fmt::format("{} {}", NameOf(step.kind), step.subject);
  if (!step.when.empty()) what += "waits for " + step.when;
  if (announced.size() > before) what = scenarios::Trim(announced.back().text);
  if (step.lasts) what += " for " + sim::ToString(*step.lasts);
  co_await host.Sleep(kEffects);
  co_return Done(what);
}

sim::Task<sim::StatusOr<Answer>> Server::Redeliver(sim::Host& host, RedeliverOrder order) {
  const Redelivery redelivery = clients_->Redeliver(order.group, order.topic);
  Admin admin(host, setup_.plan, *cluster_);
  for (const Redelivery::Idle& idle : redelivery.idle) HOTFIRE_CO_TRY(co_await admin.Commit(idle));
  if (redelivery.offsets == 0 && redelivery.idle.empty()) {
    constexpr std::string_view kNothing = "no consumer has pulled a message";
    if (order.group.empty() && order.topic.empty()) co_return Done(kNothing);
    co_return absl::InvalidArgumentError(fmt::format(
        "{}{}{}", kNothing, order.group.empty() ? "" : " for " + scenarios::Quote(order.group),
        order.topic.empty() ? "" : " from " + scenarios::Quote(order.topic)));
  }
  std::string what = fmt::format("messages that come again now: {}", redelivery.offsets);
  if (!redelivery.idle.empty()) {
    what += fmt::format("; queues that start over with their next consumer: {}",
                        redelivery.idle.size());
  }
  co_return Done(what);
}

sim::Task<Answer> Server::Status(sim::Host& host) {
  Survey survey = co_await Admin(host, setup_.plan, *cluster_).Look();
  // Brokers make some topics that hardly anyone uses.
  std::erase_if(survey.topics, [&](const auto& topic) {
    return topic.second.messages == 0 && first_survey_->topics.contains(topic.first) &&
           std::ranges::count(setup_.plan.topics, topic.first, &scenarios::TopicPlan::name) == 0;
  });
  StatusReport report{.nameservers = Nameservers(),
                      .time = host.WallClock(),
                      .ahead = bridge_.ahead(),
                      .connections = clients_->connections(),
                      .survey = std::move(survey)};
  for (NodeId id = 0; id < addresses_.size(); ++id) {
    const scenarios::PlannedNode& node = cluster_->planned()[id];
    report.nodes.push_back({.name = node.name,
                            .state = StateOf(cluster_->node(id)),
                            .role = RoleOf(node, cluster_->Leads(id)),
                            .address = ToString(addresses_[id])});
  }
  report.nodes.push_back({std::string(kApp), StateOf(cluster_->node(AppOf(*cluster_)))});
  co_return Describe(report);
}

}  // namespace hotfire::serve
