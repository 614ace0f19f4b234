// The producers, consumers and operator's steps that `vary` draws.
#include <algorithm>

#include "hotfire/scenarios/plan/errands.h"
#include "hotfire/scenarios/plan/topology.h"
#include "hotfire/scenarios/plan/vary.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using broker::MessageType;

// The first two have one hash code, so only the client can tell them apart.
constexpr std::array kTags = {"Aa", "BB", "c"};
constexpr std::array kConditions = {
    "TAGS <> 'c' AND n > 3", "TAGS IN ('Aa', 'c') OR n BETWEEN 10 AND 40",
    "NOT (n < 20.5) AND TAGS IS NOT NULL", "TAGS STARTSWITH 'A' OR n >= 50 OR absent = TRUE",
    "TAGS NOT IN ('BB') AND n NOT BETWEEN -5 AND 5 OR TAGS CONTAINS 'B'"};

class Workload {
 public:
  Workload(Dice& dice, Variation open, Plan& plan)
      : dice_(dice),
        open_(open),
        plan_(plan),
        broker_(
            BrokerSettingsOf(plan, NodesOf({.cluster = plan.cluster})[plan.cluster.nameservers])) {}

  void Draw() {
    if (open_.producers) plan_.producers.clear();
    if (open_.consumers) plan_.consumers.clear();
    const bool all_open = open_.producers && open_.consumers;
    // A topic that no client uses still has to be routed.
    const size_t busy = all_open ? dice_.OneOf({1, 1, 1, 2, 2, 3}) : plan_.topics.size();
    for (size_t index = 0; index < plan_.topics.size(); ++index) {
      TopicPlan& topic = plan_.topics[index];
      const bool is_plain = all_open && topic == TopicPlan{.name = topic.name};
      if (index < busy) AddClients(topic, is_plain);
      if (is_plain && !topic.auto_created) topic.queues = dice_.OneOf({1, 1, 2, 2, 3, 4});
    }
    if (all_open) AddOperatorSteps();
  }

 private:
  void AddClients(TopicPlan& topic, bool may_shape) {
    MessageType type = topic.type;
    if (type == MessageType::kUnspecified) type = DrawType();
    if (open_.producers) {
      AddProducer(topic.name + "-producer", topic, type);
      const bool any_type = topic.type == MessageType::kUnspecified;
      if (dice_.OneIn(8)) {
        AddProducer(topic.name + "-sender", topic, any_type ? DrawType() : type);
      } else if (may_shape && dice_.OneIn(3)) {
        topic.type = type;
      }
    }
    if (may_shape && topic.type == MessageType::kUnspecified) topic.auto_created = dice_.OneIn(12);
    if (!open_.consumers) return;
    AddConsumer(topic.name + "-consumer", topic, type);
    if (dice_.OneIn(5)) AddConsumer(topic.name + "-reader", topic, type);
  }

  MessageType DrawType() {
    using enum MessageType;
    return dice_.OneOf({kNormal, kNormal, kNormal, kFifo, kDelay, kDelay, kTransaction});
  }

  void AddProducer(std::string name, const TopicPlan& topic, MessageType type) {
    ProducerPlan group;
    group.name = std::move(name);
    group.topic = topic.name;
    group.count = dice_.OneOf({1, 1, 2});
    const uint64_t messages = dice_.OneOf({4, 20, 50, 100, 100, 100, 200, 400}) / group.count;
    const auto seconds = static_cast<uint64_t>(std::max<int64_t>(plan_.duration / 1s, 1));
    group.rate = messages < seconds ? Rate{1, 1s * (seconds / messages)} : Rate{messages / seconds};
    if (dice_.OneIn(10)) group.messages = 1 + dice_.Below(messages);
    const bool has_room = broker_.mapped_file_size_commit_log > 8192;
    group.size =
        dice_.OneIn(5) ? (has_room && dice_.OneIn(4) ? 5000 : 1500) : dice_.OneOf({1, 64, 256});
    if (dice_.OneIn(3)) group.tags.assign(kTags.begin(), kTags.end());
    if (type == MessageType::kFifo || dice_.OneIn(6)) group.keys = dice_.OneOf({1, 3, 7});
    if (type == MessageType::kTransaction) {
      group.transaction = DrawTransaction();
    } else {
      group.send = dice_.OneIn(4)
                       ? dice_.OneOf({SendMode::kAsync, SendMode::kAsync, SendMode::kOneway})
                       : SendMode::kSync;
    }
    if (type == MessageType::kDelay && broker_.version.has_timers && dice_.OneIn(2)) {
      group.delay = dice_.OneOf<Duration>({50ms, 500ms, 2s, 7s, 30s});
      // The finest wheel turns in under five hours, and a longer timer goes round again.
      if (broker_.timer_precision_ms == 100ms && dice_.OneIn(6)) group.delay = 5h;
    } else if (type == MessageType::kDelay) {
      group.delay_level = dice_.OneOf({1, 1, 2, 2, 3, 4});
    } else if (!group.transaction && group.send != SendMode::kOneway && dice_.OneIn(6)) {
      group.batch = dice_.OneOf({2, 3, 6});
      group.size = std::min<uint64_t>(group.size, 256);
    }
    plan_.producers.push_back(std::move(group));
  }

  TransactionPlan DrawTransaction() {
    using enum CheckerKind;
    TransactionPlan transaction;
    transaction.commit = Chance::Percent(dice_.OneOf({0, 50, 50, 70, 80}));
    transaction.rollback = Chance::Percent(dice_.OneOf({0, 10, 20}));
    if (dice_.OneIn(4)) transaction.takes = dice_.OneOf<Duration>({20ms, 2s, 10s});
    if (dice_.OneIn(2)) transaction.immunity = dice_.OneOf({1s, 2s, 5s, 12s});
    if (dice_.OneIn(3))
      transaction.checker = dice_.OneOf({kUnknown, kThrows, kSilent, kSlow, kSlow});
    if (transaction.checker == kSlow) transaction.checker_takes = dice_.OneOf({3s, 20s});
    return transaction;
  }

  void AddConsumer(std::string name, const TopicPlan& topic, MessageType type) {
    ConsumerPlan group;
    group.name = std::move(name);
    group.topic = topic.name;
    group.count = dice_.OneOf({1, 1, 2, 2, 3});
    group.from_first = !dice_.OneIn(6);
    group.orderly = dice_.Percent(type == MessageType::kFifo ? 85 : 8);
    group.pops = !group.orderly && broker_.version.has_timers && dice_.OneIn(5);
    group.pulls = !group.orderly && !group.pops && dice_.OneIn(4);
    group.broadcasting = !group.pops && dice_.OneIn(10);
    if (dice_.OneIn(2)) group.takes = dice_.OneOf<Duration>({2ms, 20ms, 200ms, 1s});
    // A listener may outlast a held pull, if it has few messages to get through.
    if (IsSparse(topic) && dice_.OneIn(2)) group.takes = dice_.OneOf({5s, 25s, 40s});
    if (!group.pulls && dice_.OneIn(2)) DrawFailures(group);
    if (dice_.OneIn(4)) DrawFilter(group);
    if (group.count > 1 && dice_.OneIn(8)) DrawOddMember(group);
    // Only a client that both sends and consumes has two uses for one route.
    const ClientGroupPlan* host = FindGroup(plan_, topic.name + "-producer");
    if (host != nullptr && group.members.empty() && dice_.OneIn(6)) {
      group.shares_client = host->name;
      group.count = std::min(group.count, host->count);
    }
    plan_.consumers.push_back(std::move(group));
  }

  bool IsSparse(const TopicPlan& topic) const {
    return std::ranges::all_of(plan_.producers, [&](const ProducerPlan& producer) {
      return producer.topic != topic.name || producer.rate.period >= 5s * producer.rate.messages;
    });
  }

  void DrawFailures(ConsumerPlan& group) {
    group.fails = Chance::Percent(dice_.OneOf({3, 10, 10, 30, 30, 100}));
    // An orderly member with no limit stays at a message that always fails, which costs little.
    const bool is_poisoned = group.orderly && group.fails == Chance::Percent(100);
    const bool may_be_endless =
        (group.fails <= Chance::Percent(10) || is_poisoned) && dice_.OneIn(3);
    if (!may_be_endless) group.max_retries = dice_.OneOf({0, 1, 1, 2, 3});
  }

  void DrawFilter(ConsumerPlan& group) {
    const auto is_tagged = [&](const ProducerPlan& producer) {
      return producer.topic == group.topic && !producer.tags.empty();
    };
    if (broker_.enable_property_filter) {
      group.filter = {broker::FilterType::kSql92, dice_.Pick(kConditions)};
    } else if (std::ranges::any_of(plan_.producers, is_tagged)) {
      group.filter.expression = dice_.OneOf({"Aa", "Aa || c", "c"});
    }
  }

  void DrawOddMember(ConsumerPlan& group) {
    MemberPlan& member = group.members[1];
    const uint64_t oddity = dice_.Below(8);
    if (oddity == 0) {
      member.client_id = "twin";
      group.members[0].client_id = "twin";
    } else if (oddity == 1) {
      member.filter = FilterPlan{.expression = "BB"};
    } else if (oddity < 5 && group.max_retries) {
      member.fails = Chance::Percent(100);
    } else {
      member.takes = group.orderly || group.pulls ? 2s : dice_.OneOf({3s, 12s, 70s, 110s});
    }
  }

  void AddOperatorSteps() {
    const auto any_time = [&] { return dice_.TimeBetween(0s, plan_.duration); };
    for (int left = dice_.OneIn(4) ? dice_.OneOf({1, 1, 2, 4}) : 0; left > 0; --left) {
      Step step{.kind = StepKind::kResizeTopic, .at = any_time()};
      step.subject = dice_.Pick(plan_.topics).name;
      step.count = dice_.OneOf({1, 2, 4, 5, 6});
      plan_.steps.push_back(std::move(step));
    }
    for (int left = dice_.OneOf({0, 0, 1, 2}); left > 0; --left) {
      Step step{.kind = StepKind::kErrand, .at = any_time()};
      step.subject = dice_.Pick(kErrands).name;
      plan_.steps.push_back(std::move(step));
    }
    const ConsumerPlan& group = dice_.Pick(plan_.consumers);
    if (group.broadcasting || !dice_.OneIn(12)) return;
    Step step{.kind = StepKind::kResetOffset, .at = any_time(), .subject = group.name};
    step.by = dice_.TimeBetween(0s, step.at + 1s);
    plan_.steps.push_back(std::move(step));
  }

  Dice& dice_;
  Variation open_;
  Plan& plan_;
  broker::BrokerSettings broker_;  // Of the first master.
};

}  // namespace

void VaryWorkload(Dice& dice, Variation open, Plan& plan) { Workload(dice, open, plan).Draw(); }

}  // namespace hotfire::scenarios
