// A consumer's application: a listener that takes its time and sometimes fails, or a polling loop.
#include <stdexcept>

#include "hotfire/broker/client/pull_consumer.h"
#include "hotfire/broker/client/push_consumer.h"
#include "hotfire/model/store_format.h"
#include "hotfire/scenarios/cluster/bounds.h"
#include "hotfire/scenarios/cluster/pop_loop.h"
#include "hotfire/scenarios/cluster/pop_watch.h"
#include "hotfire/scenarios/cluster/workloads.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using broker::ConsumeResult;

constexpr Duration kPollTimeout = 5s;
constexpr int kPoisonStreak = 16;
constexpr uint32_t kThrowsOneIn = 16;  // Of its failures. The rest are returned.

class ConsumerWorkload final : public Application {
 public:
  ConsumerWorkload(Workloads& workloads, broker::Client& client, NodeId node, Resident resident)
      : workloads_(workloads),
        recorder_(workloads.recorder),
        history_(recorder_.history()),
        host_(client.host()),
        node_(node),
        group_(workloads.plan.consumers[resident.group]),
        model_group_(recorder_.catalog().FindGroup(group_.name, node)),
        takes_(group_.takes),
        fails_(group_.fails) {
    if (const auto own = group_.members.find(resident.member); own != group_.members.end()) {
      takes_ = own->second.takes.value_or(takes_);
      fails_ = own->second.fails.value_or(fails_);
    }
    using From = broker::ConsumerOptions::From;
    const FilterPlan& filter = FilterOf(group_, resident.member);
    broker::ConsumerOptions options{.group = group_.name,
                                    .subscription = {.topic = group_.topic,
                                                     .expression = filter.expression,
                                                     .type = filter.type},
                                    .from = group_.from_first ? From::kFirst : From::kLast,
                                    .broadcasting = group_.broadcasting,
                                    .orderly = group_.orderly,
                                    .max_retries = group_.max_retries};
    if (group_.pulls) {
      puller_.emplace(client, std::move(options));
    } else if (group_.pops) {
      popper_.emplace(client, std::move(options), [this](const broker::ReceivedMessage& message) {
        return Listen(message, TenureOf(message.receipt));
      });
    } else {
      pusher_.emplace(client, std::move(options), [this](const broker::MessageView& message) {
        return Listen(message, TenureOf(message.queue()));
      });
    }
  }

  sim::Task<> Run() override {
    if (pusher_) co_return pusher_->Start();
    if (popper_) co_return co_await popper_->Run();
    puller_->Start();
    while (true) {
      const std::vector<broker::MessageView> messages = co_await puller_->Poll(kPollTimeout);
      const Busy busy(workloads_);
      for (const broker::MessageView& message : messages)
        End(Begin(message, TenureOf(message.queue())), ConsumeResult::kSuccess);
      if (takes_ > 0s) co_await host_.Sleep(takes_ * std::ssize(messages));
    }
  }

  sim::Task<> Stop() override {
    if (popper_) return popper_->Stop();
    return pusher_ ? pusher_->Stop() : puller_->Stop();
  }

 private:
  struct Call {
    uint32_t tenure;
    uint32_t delivery;
    bool is_overdue;  // No broker has taken the message back, although its retries are used up.
  };

  // It has failed so often in a row, with no limit to end that, that it may do so for ever.
  bool IsPoisoned() const {
    return group_.orderly && !group_.max_retries && failures_ > kPoisonStreak;
  }

  uint32_t TenureOf(const broker::QueueName& name) {
    Catalog& catalog = recorder_.catalog();
    const QueueId queue = catalog.QueueOf(catalog.FindShard(name.broker), name.topic, name.id);
    return recorder_.FindTenure(node_, model_group_, queue);
  }

  uint32_t TenureOf(const broker::Receipt& receipt) {
    const model::Claim claim = ClaimOf(recorder_, model_group_, receipt);
    const std::vector<model::Handout>& all = history_.handouts;
    const auto found = std::find_if(all.rbegin(), all.rend(), [&](const model::Handout& each) {
      return each.claim == claim && history_.tenures[each.tenure].member == node_;
    });
    return found == all.rend() ? model::kNone : found->tenure;
  }

  Call Begin(const broker::MessageView& message, uint32_t tenure) {
    HOTFIRE_ASSERT(tenure != model::kNone);
    std::vector<model::Delivery>& deliveries = history_.tenures[tenure].deliveries;
    const MessageId id = recorder_.catalog().FindMessage(message.id());
    const bool garbled =
        id != model::kNone && history_.sends[id].body_hash != model::Hash(message.body());
    deliveries.push_back({recorder_.now(), message.queue_offset(), id, garbled});
    // A flip can make the count negative, and so put the limit out of reach.
    const bool is_overdue =
        message.delivery_attempt() < 0 ||
        message.delivery_attempt() - 1 > RetryLimitOf(group_).value_or(INT32_MAX);
    return {tenure, static_cast<uint32_t>(deliveries.size() - 1), is_overdue};
  }

  ConsumeResult End(Call call, ConsumeResult result) {
    const bool failed = result == ConsumeResult::kFailure;
    failures_ = failed ? failures_ + 1 : 0;
    model::Tenure& tenure = history_.tenures[call.tenure];
    tenure.finishes.push_back({recorder_.now(), call.delivery, failed});
    ++workloads_.calls;
    workloads_.progress += failed && (IsPoisoned() || call.is_overdue) ? 0 : 1;
    const model::Queue& queue = history_.queues[tenure.queue];
    const model::Delivery& delivery = tenure.deliveries[call.delivery];
    host_.Log(failed ? "failed" : "consumed", "message", delivery.message, "broker",
              history_.shards[queue.shard].name, "topic", queue.topic, "queue", queue.number,
              "offset", delivery.offset);
    return result;
  }

  sim::Task<ConsumeResult> Listen(const broker::MessageView& message, uint32_t tenure) {
    const Call call = Begin(message, tenure);
    std::optional<Busy> busy;
    if (!IsPoisoned() && !call.is_overdue) busy.emplace(workloads_);
    if (takes_ > 0s) co_await host_.Sleep(takes_);
    ConsumeResult result = ConsumeResult::kFailure;
    if (fails_.per_million > 0 && host_.random().Happens(fails_)) {
      End(call, result);
      if (call.delivery % kThrowsOneIn == 1) throw std::runtime_error("the listener failed");
      co_return result;
    }
    try {
      if (group_.own_listener) {
        result = co_await (*group_.own_listener)(host_, message);
      } else {
        result = ConsumeResult::kSuccess;
      }
    } catch (...) {
      End(call, result);
      throw;
    }
    co_return End(call, result);
  }

  Workloads& workloads_;
  Recorder& recorder_;
  model::History& history_;
  sim::Host& host_;
  NodeId node_;
  const ConsumerPlan& group_;
  uint32_t model_group_;
  Duration takes_;
  Chance fails_;
  int failures_ = 0;  // In a row.
  std::optional<broker::PushConsumer> pusher_;
  std::optional<broker::PullConsumer> puller_;
  std::optional<PopLoop> popper_;
};

}  // namespace

std::unique_ptr<Application> MakeConsumer(Workloads& workloads, broker::Client& client, NodeId node,
                                          Resident resident) {
  return std::make_unique<ConsumerWorkload>(workloads, client, node, resident);
}

}  // namespace hotfire::scenarios
