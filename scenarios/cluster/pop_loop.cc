#include "hotfire/scenarios/cluster/pop_loop.h"

namespace hotfire::scenarios {
namespace {

using broker::ConsumeResult;

// It is short, since the other broker groups wait their turn meanwhile.
constexpr sim::Duration kWait = std::chrono::seconds(1);

// How often it renews a message's invisible time before its work, and halves it after a failure.
constexpr sim::Chance kRenews = sim::Chance::OneIn(8);
constexpr sim::Chance kHastens = sim::Chance::OneIn(2);

}  // namespace

sim::Task<> PopLoop::Run() {
  const auto most = static_cast<int32_t>(settings_.pop_batch_nums);
  while (true) {
    auto messages = co_await consumer_.Receive(most, settings_.pop_invisible_time, kWait);
    if (!messages.ok()) {
      co_await host_.Sleep(settings_.pull_time_delay_mills_when_exception);
      continue;
    }
    sim::TaskGroup calls(host_);
    for (broker::ReceivedMessage& message : *messages) calls.Spawn(Handle(std::move(message)));
    co_await calls.Join();
  }
}

// It tries each request once: a message whose request fails comes again in any case.
sim::Task<> PopLoop::Handle(broker::ReceivedMessage popped) {
  broker::ReceivedMessage held = popped;
  const sim::Duration invisible = settings_.pop_invisible_time;
  if (host_.random().Happens(kRenews)) {
    (co_await consumer_.ChangeInvisibleTime(held, invisible)).IgnoreError();
  }
  ConsumeResult result = ConsumeResult::kFailure;
  try {
    result = co_await listener_(popped);
  } catch (...) {
    host_.Log("listener-threw", "id", popped.id());
  }
  if (result == ConsumeResult::kSuccess) {
    (co_await consumer_.Acknowledge(std::move(held))).IgnoreError();
  } else if (host_.random().Happens(kHastens)) {
    (co_await consumer_.ChangeInvisibleTime(held, invisible / 2)).IgnoreError();
  }
}

}  // namespace hotfire::scenarios
