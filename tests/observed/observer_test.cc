// An Observer on the connections of simulated clients. For a longer search, set OBSERVED_SEEDS,
// and OBSERVED_FIRST_SEED.
#include "hotfire/scenarios/observe/observer.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/model/observed/judge.h"
#include "hotfire/scenarios/cluster/injector.h"
#include "hotfire/scenarios/observe/history_file.h"
#include "hotfire/scenarios/plan/chaos.h"
#include "hotfire/scenarios/plan/library.h"
#include "hotfire/scenarios/plan/scenario_file.h"
#include "hotfire/scenarios/plan/steps.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using model::observed::Event;
using model::observed::History;
using model::observed::Kind;

// Shows an observer what the cluster's own tap lets through, and what it drops. With `garbler`, the
// observer sees some frames with a byte changed.
class Tee final : public sim::StreamTap {
 public:
  Tee(std::unique_ptr<sim::StreamTap> inner, std::unique_ptr<Observer::Connection> connection,
      sim::Random* garbler)
      : inner_(std::move(inner)), connection_(std::move(connection)), garbler_(garbler) {}

  std::string_view OnSend(sim::Direction direction, std::string_view bytes) override {
    const std::string_view passed = inner_->OnSend(direction, bytes);
    for (std::string_view kept = passed; !bytes.empty();) {
      std::string frame(bytes.substr(0, broker::Frame::SizeOf(bytes)));
      const bool dropped = !kept.starts_with(frame);
      if (!dropped) kept.remove_prefix(frame.size());
      bytes.remove_prefix(frame.size());
      if (garbler_ != nullptr && garbler_->Below(2) == 0) {
        const size_t at = garbler_->Below(frame.size());
        frame[at] = "-09\"\xff\0"[garbler_->Below(6)];
      }
      connection_->OnFrame(direction, frame, dropped);
    }
    return passed;
  }

  void OnConsume(sim::Direction direction, size_t count) override {
    inner_->OnConsume(direction, count);
  }

 private:
  std::unique_ptr<sim::StreamTap> inner_;
  std::unique_ptr<Observer::Connection> connection_;
  sim::Random* garbler_;
};

// As `serve` does, it ends without a drain.
History Observe(const Plan& plan, Duration length, sim::Random* garbler = nullptr) {
  sim::TapFactory tap;
  Cluster cluster(plan, {.tap = [&](sim::Node& client, sim::Node& server, uint16_t port) {
                    return tap(client, server, port);
                  }});
  Observer observer(plan, cluster);
  Injector injector(plan, cluster);
  Government unused;  // The cluster taps the controllers' connections itself.
  const sim::TapFactory own = TapFrames(cluster.recorder(), unused, cluster.losses(), {});
  tap = [&](sim::Node& client, sim::Node& server, uint16_t port) {
    std::unique_ptr<sim::StreamTap> inner = own(client, server, port);
    if (inner != nullptr && !cluster.planned()[client.id() - 1].residents.empty()) {
      inner = std::make_unique<Tee>(std::move(inner), observer.Connect(server.id() - 1), garbler);
    }
    return inner;
  };
  cluster.world().At(plan.duration, [&] { injector.HealAll(); });
  cluster.world().RunFor(length);
  return std::move(observer).Finish();
}

Scenario FromLibrary(std::string_view name) {
  const auto entry = std::ranges::find(Library(), name, &LibraryScenario::name);
  return ParseScenario(entry->text, name).value();
}

std::string Written(const History& history) {
  std::string text;
  WriteHistory(history, {}, [&](std::string_view line) { text += line; });
  return text;
}

std::string Violations(const model::Verdict& verdict) {
  std::string text;
  for (const model::Violation& violation : verdict.violations) {
    text +=
        fmt::format("{}: {}; {}\n", NameOf(violation.invariant), violation.what, violation.cause);
    for (const std::string& line : violation.slice) text += "  " + line + "\n";
  }
  return text;
}

void ExpectSameFromItsFile(const History& history) {
  std::istringstream in(Written(history));
  const sim::StatusOr<History> read = ReadHistory(in, "history");
  ASSERT_TRUE(read.ok()) << read.status();
  const model::Verdict before = model::observed::Judge(history).verdict;
  const model::Verdict after = model::observed::Judge(*read).verdict;
  EXPECT_EQ(before.excused, after.excused);
  EXPECT_EQ(before.violations.size(), after.violations.size());
  for (const auto& [name, count] : model::kCountFields) {
    EXPECT_EQ(before.counts.*count, after.counts.*count) << name;
  }
}

// Odd seeds run the scenario as it is, and even ones add every kind of fault.
TEST(Observer, RaisesNoFalseAlarmOnTheLibrary) {
  const auto setting = [](const char* name, uint64_t usual) -> uint64_t {
    const char* asked = std::getenv(name);
    return asked == nullptr ? usual : std::stoull(asked);
  };
  const uint64_t first = setting("OBSERVED_FIRST_SEED", 1);
  const uint64_t seeds = setting("OBSERVED_SEEDS", 2);
  uint64_t consumed = 0;
  uint64_t excused = 0;
  for (uint64_t seed = first; seed < first + seeds; ++seed) {
    for (const LibraryScenario& entry : Library()) {
      Scenario scenario = FromLibrary(entry.name);
      if (scenario.plan.duration > 1h) continue;
      for (const StepInfo& step : kSteps) {
        if (seed % 2 == 0 && step.is_fault) scenario.chaos.push_back(step.kind);
      }
      const Plan plan = PlanFor(scenario, seed);
      const Duration length = plan.duration + 1ms * sim::Random(seed).Below(60'000);
      const History history = Observe(plan, length);
      // What loses nothing must not be seen to, even with an excuse.
      std::vector<model::Invariant> required = plan.require;
      std::erase_if(required, [&](model::Invariant invariant) {
        return seed % 2 == 0 || invariant != model::Invariant::kNoLoss;
      });
      const model::Verdict verdict = model::observed::Judge(history, required).verdict;
      consumed += verdict.counts.consumed;
      for (const uint64_t count : verdict.excused) excused += count;
      if (verdict.violations.empty()) continue;
      const std::string file = fmt::format("{}{}-{}.jsonl", testing::TempDir(), entry.name, seed);
      std::ofstream(file) << Written(history);
      ADD_FAILURE() << file << "\n" << Violations(verdict);
    }
  }
  EXPECT_GT(consumed, 10'000);
  EXPECT_GT(excused, 100);
}

TEST(Observer, WritesAFileThatGetsTheSameVerdict) {
  for (const char* name : {"all-faults", "transaction-lost-commit", "poison-message"}) {
    ExpectSameFromItsFile(Observe(PlanFor(FromLibrary(name), 1), 1min));
  }
}

TEST(Observer, SurvivesGarbledFrames) {
  sim::Random garbler(1);
  for (const char* name : {"all-faults", "transaction-lost-commit", "poison-message"}) {
    ExpectSameFromItsFile(Observe(PlanFor(FromLibrary(name), 1), 1min, &garbler));
  }
}

TEST(Observer, ShowsEnoughToCatchABrokerThatMisdelivers) {
  const Plan plan = ParseScenario(R"(
topics: {orders: {}}
producers: {shop: {topic: orders}}
consumers: {billing: {topic: orders}}
duration: 5s)",
                                  "calm")
                        ->plan;
  const auto verdict_after = [&](auto tamper) {
    History history = Observe(plan, 30s);
    tamper(history.events, std::ranges::find(history.events, Kind::kDeliver, &Event::kind));
    return model::observed::Judge(history).verdict;
  };
  const model::Verdict honest = verdict_after([](auto& /*events*/, const auto& /*first*/) {});
  EXPECT_EQ(Violations(honest), "");
  EXPECT_EQ(honest.excused, model::Verdict().excused);
  EXPECT_GT(honest.counts.consumed, 40);
  const auto broken = [&](auto tamper) {
    const std::string text = Violations(verdict_after(tamper));
    return text.substr(0, text.find(':'));
  };
  EXPECT_EQ(broken([](auto& events, const auto& first) { events.erase(first); }), "no-loss");
  EXPECT_EQ(broken([](auto& events, const auto& first) { events.insert(first, Event(*first)); }),
            "no-duplicates");
  EXPECT_EQ(broken([](auto& /*events*/, const auto& first) { first->body += 2; }), "no-phantoms");
}

}  // namespace
}  // namespace hotfire::scenarios
