#include "hotfire/broker/raft/raft.h"

#include <absl/cleanup/cleanup.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "hotfire/sim/testing/fault_schedule.h"
#include "hotfire/sim/testing/seeds.h"
#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::broker::raft {
namespace {

using namespace std::chrono_literals;
using sim::FaultKind;

// Nodes that propose whenever they lead, and the checks that hold after every event.
class Group {
 public:
  // Its state is every command that it has applied, each closed by ';'.
  struct Machine final : StateMachine {
    explicit Machine(Group& of) : group(of) {}

    void Apply(uint64_t index, std::string_view command) override {
      EXPECT_EQ(group.committed_.try_emplace(index, command).first->second, command)
          << "entry " << index << " changed";
      Restore(state + std::string(command) + ";");
    }
    std::string Snapshot() const override { return state; }
    void Restore(std::string_view snapshot) override {
      state = snapshot;
      if (state.starts_with(group.longest_)) group.longest_ = state;
      EXPECT_TRUE(group.longest_.starts_with(state)) << "the machines disagree";
    }
    uint64_t Rank() const override { return rank; }

    Group& group;
    std::string state;
    uint64_t rank = 0;
  };

  struct Process {
    Node* node = nullptr;  // While it runs.
    Machine* machine = nullptr;
  };

  Group(const sim::WorldOptions& options, size_t size) : processes(size), world(options) {
    for (size_t index = 0; index < size; ++index) {
      names.push_back(fmt::format("n{}", index));
      peers_.push_back({sim::World::IpOfNode(index), 1});
    }
    for (size_t index = 0; index < size; ++index) {
      world.AddNode(names[index], [this, index](sim::Host& host) { return Main(host, index); });
    }
    Run(2s);
  }

  sim::Node& operator[](size_t index) { return *world.nodes()[index]; }

  template <typename Done>
  bool RunUntil(Done done, sim::Duration limit) {
    const auto checked = [&] {
      for (size_t index = 0; index < processes.size(); ++index) {
        const Node* node = processes[index].node;
        if (node == nullptr || node->leader() != index) continue;
        EXPECT_EQ(leaders_.try_emplace(node->term(), index).first->second, index)
            << "two leaders in term " << node->term();
      }
      return testing::Test::HasFailure() || done();
    };
    return world.RunUntil(checked, limit);
  }
  void Run(sim::Duration span) {
    RunUntil([] { return false; }, span);
  }
  bool Commits(sim::Duration limit) {
    const size_t wanted = acknowledged_.size() + 3;
    return RunUntil([&] { return acknowledged_.size() >= wanted; }, limit);
  }

  size_t leader() const { return leaders_.rbegin()->second; }
  uint64_t term() const { return leaders_.rbegin()->first; }
  uint64_t Hits(std::string_view probe) const {
    return world.Hits(*sim::FindSite(probe, sim::SiteKind::kProbe));
  }

  // Once every fault is over.
  void ExpectRecovery() {
    ASSERT_TRUE(Commits(30s));
    proposing = false;
    Run(15s);
    for (const Process& process : processes) {
      ASSERT_NE(process.node, nullptr);
      EXPECT_EQ(process.machine->state, longest_);
      EXPECT_TRUE(process.node->votes());
    }
    for (const std::string& command : acknowledged_) {
      EXPECT_NE(longest_.find(command), std::string::npos) << command << " was lost";
    }
  }

  bool proposing = true;
  std::vector<std::string> names;
  std::vector<Process> processes;

 private:
  sim::Task<> Main(sim::Host& host, size_t index) {
    while (!(co_await Serve(host, index)).ok()) co_await host.Sleep(1s);
  }

  sim::Task<sim::Status> Serve(sim::Host& host, size_t index) {
    Machine machine(*this);
    Node node(host, {.peers = peers_, .index = index, .port = 1, .snapshot_every = 16}, machine);
    HOTFIRE_CO_TRY(co_await node.Start());
    processes[index] = {&node, &machine};
    const absl::Cleanup leave = [this, index] { processes[index] = {}; };
    sim::TaskGroup proposers(host);
    for (int count = 0; count < 2; ++count) proposers.Spawn(KeepProposing(host, node));
    co_await host.stopping().Wait();
    co_return absl::OkStatus();
  }

  sim::Task<> KeepProposing(sim::Host& host, Node& node) {
    while (proposing) {
      co_await host.Sleep(host.random().Between(0ms, 1s));
      const std::string command = fmt::format("<{}>", ++proposed_);
      if ((co_await node.Propose(command)).ok()) acknowledged_.push_back(command);
    }
  }

  std::vector<sim::Address> peers_;
  std::map<uint64_t, size_t> leaders_;
  std::map<uint64_t, std::string> committed_;
  std::string longest_;
  uint64_t proposed_ = 0;
  std::vector<std::string> acknowledged_;

 public:
  sim::World world;  // Last, since its tasks use the rest.
};

sim::FaultSchedule Faults(const Group& group, uint64_t seed, std::vector<FaultKind> kinds) {
  sim::FaultSchedule schedule = sim::DrawFaults({.nodes = group.names,
                                                 .kinds = std::move(kinds),
                                                 .points = {"controller.log-written"},
                                                 .most = 24,
                                                 .longest = 15s,
                                                 .calm_from = 60s},
                                                seed);
  for (sim::Fault& fault : schedule.faults) fault.at += 2s;
  schedule.calm_from += 2s;
  return schedule;
}

std::vector<FaultKind> KindsThatKeepDisks(size_t size) {
  std::vector<FaultKind> kinds = sim::AllFaultKinds();
  std::erase_if(kinds, [&](FaultKind kind) {
    return kind == FaultKind::kWipeDisk || kind == FaultKind::kFlipBit ||
           (size == 1 && sim::TraitsOf(kind).two_sided);
  });
  return kinds;
}

HOTFIRE_TEST(Raft, IsSafeUnderAnyFaultsThatKeepDisksAndThenRecovers, 150) {
  const size_t size = 1 + 2 * (seed % 3);
  Group group(options, size);
  const sim::FaultSchedule faults = Faults(group, seed, KindsThatKeepDisks(size));
  SCOPED_TRACE(faults);
  sim::Apply(faults, group.world);
  group.Run(60s);
  group.ExpectRecovery();
}

HOTFIRE_TEST(Raft, IsSafeWhileAMinorityKeepsLosingItsDisks, 100) {
  const size_t size = 3 + 2 * (seed % 2);
  Group group(options, size);
  sim::FaultSchedule faults = Faults(group, seed, KindsThatKeepDisks(size));
  sim::Random random = group.world.Fork("wipes");
  for (int count = 0; count < 4; ++count) {
    faults.faults.push_back({.kind = FaultKind::kWipeDisk,
                             .nodes = {group.names[random.Below(size / 2)]},
                             .at = random.Between(2s, 55s),
                             .lasts = random.Between(1ms, 2s)});
  }
  sim::SortByTime(faults.faults);
  SCOPED_TRACE(faults);
  sim::Apply(faults, group.world);
  group.Run(60s);
  group.ExpectRecovery();
}

HOTFIRE_TEST(Raft, CommitsSteadilyWithOnlyAQuorumHealed, 100) {
  const size_t size = 3 + 2 * (seed % 2);
  Group group(options, size);
  sim::Random random = group.world.Fork("cuts");
  std::set<size_t> quorum;
  while (quorum.size() <= size / 2) quorum.insert(random.Below(size));
  for (size_t from = 0; from < size; ++from) {
    for (size_t to = 0; to < size; ++to) {
      if (from == to || random.Below(3) != 0) continue;
      const auto cut = group.world.network().PartitionOneWay({&group[from]}, {&group[to]});
      if (!quorum.contains(from) || !quorum.contains(to)) continue;
      group.world.After(20s, [&group, cut] { group.world.network().Heal(cut); });
    }
  }
  group.Run(20s);
  ASSERT_TRUE(group.Commits(20s));
  group.Run(10s);
  const uint64_t term = group.term();
  for (int round = 0; round < 10; ++round) ASSERT_TRUE(group.Commits(5s));
  EXPECT_EQ(group.term(), term);
}

TEST(Raft, ANodeThatWasCutOffDeposesNobodyAndCatchesUpFromASnapshot) {
  Group group({}, 3);
  const uint64_t term = group.term();
  group.world.network().Isolate(group[(group.leader() + 1) % 3]);
  group.Run(60s);
  group.world.network().HealAll();
  group.ExpectRecovery();
  EXPECT_EQ(group.term(), term);
  EXPECT_GT(group.Hits("raft.snapshot-installed"), 0);
}

TEST(Raft, ALeaderWithoutAQuorumResignsAndItsEntriesAreReplaced) {
  Group group({}, 3);
  const size_t old = group.leader();
  group.world.network().Isolate(group[old]);
  group.Run(13s);
  EXPECT_FALSE(group.processes[old].node->leads());
  EXPECT_NE(group.leader(), old);
  group.world.network().HealAll();
  group.ExpectRecovery();
  EXPECT_GT(group.Hits("raft.entries-replaced") + group.Hits("raft.snapshot-installed"), 0);
}

TEST(Raft, AKilledLeaderIsReplacedWithinASecond) {
  Group group({}, 5);
  const size_t old = group.leader();
  group[old].Kill();
  EXPECT_TRUE(group.RunUntil([&] { return group.leader() != old; }, 1s));
}

TEST(Raft, ANodeThatLostItsDiskCannotElectOneThatIsBehind) {
  Group group({}, 3);
  const size_t leader = group.leader();
  sim::Node& behind = group[(leader + 1) % 3];
  sim::Node& forgetful = group[(leader + 2) % 3];
  behind.Kill();
  ASSERT_TRUE(group.Commits(5s));
  group[leader].Kill();
  forgetful.WipeDisk();
  forgetful.Start();
  behind.Start();
  EXPECT_FALSE(group.Commits(60s));
  group[leader].Start();
  group.ExpectRecovery();
  EXPECT_EQ(group.Hits("raft.learner-admitted"), 1);
}

TEST(Raft, ALeaderHandsOverToAFitterNode) {
  Group group({}, 3);
  const size_t fitter = (group.leader() + 2) % 3;
  group.processes[fitter].machine->rank = 1;
  group.Run(15s);
  EXPECT_EQ(group.leader(), fitter);
  group.ExpectRecovery();
}

TEST(Raft, AnIdleGroupCostsFewEvents) {
  Group group({}, 3);
  group.proposing = false;
  group.Run(5s);
  const uint64_t before = group.world.events();
  group.Run(100s);
  EXPECT_LT(group.world.events() - before, 100 * 15);
}

class RaftLog : public testing::Test {
 protected:
  // Three records, of which each has one entry.
  RaftLog() {
    Log log(machine_.host, "log");
    log.Set({1, 0, Standing::kVoter});
    for (uint64_t index = 1; index <= 3; ++index) {
      log.Put(index, {1, "command"});
      EXPECT_TRUE(machine_.Await(log.Sync()).ok());
      ends_.push_back(machine_.disk.Peek("log").size());
    }
    bytes_ = machine_.disk.Peek("log");
  }

  sim::Machine machine_;
  std::vector<size_t> ends_;
  std::string bytes_;
};

TEST_F(RaftLog, DropsALastRecordThatIsTornAnywhere) {
  for (size_t size = ends_[1]; size < ends_[2]; ++size) {
    machine_.disk.Install("log", bytes_.substr(0, size));
    Log log(machine_.host, "log");
    EXPECT_TRUE(machine_.Await(log.Open()).value());
    EXPECT_EQ(log.last(), 2);
    EXPECT_EQ(log.ballot(), (Ballot{1, 0, Standing::kVoter}));
  }
}

TEST_F(RaftLog, StandsAsALearnerAfterDamageToAnEarlierRecord) {
  for (size_t at = 0; at < ends_[1]; ++at) {
    std::string damaged = bytes_;
    damaged[at] ^= 4;
    machine_.disk.Install("log", damaged);
    Log log(machine_.host, "log");
    EXPECT_FALSE(machine_.Await(log.Open()).value());
    EXPECT_EQ(log.last(), at < ends_[0] ? 0 : 1);
    EXPECT_EQ(log.ballot().standing, Standing::kLearner);
  }
}

HOTFIRE_TEST(RaftLogSync, SavesWhatAFailedSyncDidNot, 30) {
  sim::Machine machine(options);
  {
    Log log(machine.host, "log");
    for (uint64_t index = 1; index <= 3; ++index) {
      machine.disk.SetErrors({.sync = sim::Chance::Percent(index == 2 ? 100 : 0)});
      log.Put(index, {1, std::string(5000, 'x')});
      EXPECT_EQ(machine.Await(log.Sync()).ok(), index != 2);
    }
  }
  machine.node.PowerLoss();
  machine.node.Start();
  Log log(machine.host, "log");
  EXPECT_TRUE(machine.Await(log.Open()).value());
  EXPECT_EQ(log.last(), 3);
}

}  // namespace
}  // namespace hotfire::broker::raft
