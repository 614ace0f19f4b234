// Edits that leave the parts of a Plan in place, and make them shorter, milder and plainer.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <type_traits>

#include "hotfire/scenarios/plan/shrink_moves.h"

namespace hotfire::scenarios::internal {
namespace {

using namespace std::chrono_literals;
using std::chrono::floor;
using std::chrono::seconds;

// How much of an amount an edit keeps, in quarters.
constexpr std::array kQuarters = {0, 2, 3};

// So many quarters of `value`, rounded to its leading digit, but no less than `least`.
template <typename Number>
Number Lower(Number value, int quarters, Number least) {
  if (value <= least) return value;
  const Number part = value / 4 * quarters + value % 4 * quarters / 4;
  Number unit = 1;
  while (part / unit >= 10) unit *= 10;
  return std::max<Number>(least, part / unit * unit);
}

Duration Lower(Duration value, int quarters, Duration least) {
  return Duration(Lower(value.count(), quarters, least.count()));
}

// Adds edits of one element of one of the Plan's lists, whose places the pass leaves alone.
template <typename Item>
struct Editor {
  template <typename Change>
  void Add(const Change& change) const {
    edits.emplace_back([list = list, index = index, change](Plan& plan) {
      if (index < (plan.*list).size()) change((plan.*list)[index]);
    });
  }

  template <typename... Fields>
  void Reset(Fields... fields) const {
    (Add([field = fields](Item& item) { item.*field = Item().*field; }), ...);
  }

  template <typename Number>
  void Reduce(Number Item::* field, std::type_identity_t<Number> least) const {
    for (const int quarters : kQuarters) {
      Add([=](Item& item) { item.*field = Lower(item.*field, quarters, least); });
    }
  }

  std::vector<Item> Plan::* list;
  size_t index;
  Edits& edits;
};

void SimplifyTransaction(const Editor<ProducerPlan>& editor) {
  const auto add = [&](void (*change)(TransactionPlan&)) {
    editor.Add([change](ProducerPlan& producer) {
      if (producer.transaction) change(*producer.transaction);
    });
  };
  add([](TransactionPlan& plan) { plan.takes = {}; });
  add([](TransactionPlan& plan) { plan.immunity = {}; });
  add([](TransactionPlan& plan) {
    plan.checker = CheckerKind::kTruthful;
    plan.checker_takes = TransactionPlan().checker_takes;
  });
  add([](TransactionPlan& plan) { plan.rollback = {}; });
  for (const Chance commit : {Chance::Percent(100), Chance()}) {
    editor.Add([commit](ProducerPlan& producer) {
      std::optional<TransactionPlan>& plan = producer.transaction;
      if (!plan || plan->commit == Chance::Percent(100) || plan->commit == Chance()) return;
      plan->commit = commit;
      plan->rollback = {};
    });
  }
}

uint64_t EachSecond(const ProducerPlan& producer) {
  return producer.rate.messages * 1s / producer.rate.period;
}

void SimplifyProducer(const Editor<ProducerPlan>& editor) {
  using Producer = ProducerPlan;
  editor.Reset(&Producer::transaction, &Producer::delay, &Producer::delay_level, &Producer::send,
               &Producer::batch, &Producer::tags, &Producer::keys, &Producer::size);
  for (const int quarters : kQuarters) {
    editor.Add([quarters](Producer& producer) {
      const uint64_t each_second = EachSecond(producer);
      if (each_second > 1) producer.rate = {Lower<uint64_t>(each_second, quarters, 1), 1s};
    });
  }
  for (const uint64_t most : {1, 3, 10, 30, 100}) {
    editor.Add([most](Producer& producer) {
      producer.messages = std::min(most, producer.messages.value_or(most));
    });
  }
  SimplifyTransaction(editor);
  editor.Reduce(&Producer::batch, 2);
  editor.Reduce(&Producer::keys, 1);
  editor.Reduce(&Producer::delay, 1s);
  editor.Reduce(&Producer::delay_level, 1);
  editor.Reduce(&Producer::size, Producer().size);
}

void SimplifyConsumer(const Editor<ConsumerPlan>& editor) {
  using Consumer = ConsumerPlan;
  editor.Reset(&Consumer::pops, &Consumer::pulls, &Consumer::broadcasting, &Consumer::orderly,
               &Consumer::filter, &Consumer::fails, &Consumer::max_retries, &Consumer::takes,
               &Consumer::from_first);
  editor.Reduce(&Consumer::takes, 1ms);
}

void SimplifyStep(const Step& original, const Editor<Step>& editor) {
  editor.Add([](Step& step) {
    step.when.clear();
    step.on.clear();
    step.nth = 1;
  });
  editor.Reset(&Step::lasts, &Step::one_way, &Step::drift_per_million, &Step::bytes_per_second);
  editor.Add([](Step& step) {
    if (step.kind == StepKind::kPowerLoss) step.kind = StepKind::kKill;
    if (step.kind == StepKind::kWipeDisk) step.kind = StepKind::kPowerLoss;
  });
  for (size_t side = 0; side < original.sides.size(); ++side) {
    for (const Target& target : original.sides[side]) {
      editor.Add([side, target](Step& step) {
        if (side < step.sides.size() && step.sides[side].size() > 1) {
          std::erase(step.sides[side], target);
        }
      });
    }
  }
  editor.Reduce(&Step::nth, 1);
  editor.Reduce(&Step::count, 1);
  for (const int quarters : kQuarters) {
    editor.Add([quarters](Step& step) {
      if (step.lasts) step.lasts = Lower(*step.lasts, quarters, 1s);
    });
    editor.Add([quarters](Step& step) {
      step.by = step.by < 0s ? -Lower(-step.by, quarters, 1s) : Lower(step.by, quarters, 1s);
    });
  }
  for (const Duration unit : {Duration(1s), Duration(100ms), Duration(1ms)}) {
    editor.Add([unit](Step& step) { step.at -= step.at % unit; });
    editor.Add([unit](Step& step) {
      if (step.lasts > unit) *step.lasts -= *step.lasts % unit;
      if (abs(step.by) > unit) step.by -= step.by % unit;
    });
  }
}

// Takes time out of the quiet before the `nth` step in time, so that those after it stay in step.
void CloseGap(Plan& plan, size_t nth, int quarters) {
  std::vector<Duration> times = {0s};
  for (const Step& step : plan.steps) times.push_back(step.at);
  std::ranges::sort(times);
  times.push_back(plan.duration);
  if (nth + 1 >= times.size()) return;
  const Duration gap = times[nth + 1] - times[nth];
  const Duration cut = floor<seconds>(gap - Lower(gap, quarters, 1s));
  for (Step& step : plan.steps) {
    if (step.at >= times[nth + 1]) step.at -= cut;
  }
  plan.duration -= cut;
}

// Lowers the rates to about a `factor`th, unless that leaves so few messages that runs are cheap.
void Thin(Plan& plan, uint64_t factor) {
  constexpr uint64_t kFewMessages = 2'000;
  uint64_t messages = 0;
  for (const ProducerPlan& group : plan.producers) {
    const uint64_t each = EachSecond(group) * (plan.duration / 1s);
    messages += group.count * std::min(each, group.messages.value_or(each));
  }
  if (messages / factor < kFewMessages) return;
  for (ProducerPlan& group : plan.producers) {
    const uint64_t each_second = EachSecond(group);
    if (each_second <= 1) continue;
    group.rate = {std::max<uint64_t>(each_second / factor, 1), 1s};
    if (group.messages) group.messages = (*group.messages + factor - 1) / factor;
  }
}

}  // namespace

// The shortest comes first: it costs the least to try, and saves the most.
Edits EndEarly(const Plan& /*plan*/) {
  Edits edits;
  for (const int eighths : {1, 2, 4, 6}) {
    edits.emplace_back([eighths](Plan& from) {
      const Duration end = floor<seconds>(from.duration / 8 * eighths);
      if (end == 0s) return;
      from.duration = end;
      std::erase_if(from.steps, [end](const Step& step) { return step.at >= end; });
    });
  }
  return edits;
}

Edits ThinHeavyLoad(const Plan& /*plan*/) {
  Edits edits;
  for (const uint64_t factor : {25, 10, 4, 2}) {
    edits.emplace_back([factor](Plan& from) { Thin(from, factor); });
  }
  return edits;
}

Edits Shorten(const Plan& plan) {
  Edits edits;
  for (size_t nth = plan.steps.size() + 1; nth-- > 0;) {
    for (const int quarters : kQuarters) {
      edits.emplace_back([nth, quarters](Plan& from) { CloseGap(from, nth, quarters); });
    }
  }
  edits.emplace_back([](Plan& from) { from.duration = floor<seconds>(from.duration); });
  return edits;
}

Edits SimplifyWorkload(const Plan& plan) {
  Edits edits;
  for (size_t index = 0; index < plan.topics.size(); ++index) {
    const Editor<TopicPlan> editor{&Plan::topics, index, edits};
    editor.Reset(&TopicPlan::auto_created, &TopicPlan::type);
    editor.Reduce(&TopicPlan::queues, 1);
  }
  for (size_t index = 0; index < plan.consumers.size(); ++index) {
    SimplifyConsumer({&Plan::consumers, index, edits});
  }
  for (size_t index = 0; index < plan.producers.size(); ++index) {
    SimplifyProducer({&Plan::producers, index, edits});
  }
  return edits;
}

Edits SimplifySteps(const Plan& plan) {
  Edits edits;
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    SimplifyStep(plan.steps[index], {&Plan::steps, index, edits});
  }
  edits.emplace_back([](Plan& from) { from.steps = InTimeOrder(from.steps); });
  return edits;
}

}  // namespace hotfire::scenarios::internal
