#include <gmock/gmock.h>

#include "hotfire/broker/replication/epochs.h"
#include "hotfire/sim/testing/fault_schedule.h"
#include "hotfire/sim/testing/seeds.h"
#include "hotfire/tests/controller/cluster.h"

namespace hotfire::broker {
namespace {

using sim::FaultKind;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Epochs, TwoLogsAgreeUpToTheEarlierEndOfTheirLastSharedEpoch) {
  EXPECT_EQ(CommonEnd({{1, 0}}, 900, {{1, 0}, {2, 700}}, 800), 700);
  EXPECT_EQ(CommonEnd({{1, 0}}, 600, {{1, 0}, {2, 700}}, 800), 600);
  EXPECT_EQ(CommonEnd({{1, 0}, {2, 500}}, 900, {{1, 0}, {3, 700}}, 800), 500);
  EXPECT_EQ(CommonEnd({{1, 0}, {2, 500}}, 900, {{1, 0}, {2, 400}}, 800), 400);
  EXPECT_EQ(CommonEnd({{1, 0}}, 900, {{2, 0}}, 800), 0);
  EXPECT_EQ(CommonEnd({}, 300, {{1, 500}}, 800), 300);
}

TEST(Epochs, TheFileHasACountAndAChecksum) {
  const Epochs epochs = {{1, 0}, {3, 700}};
  const std::string text = EncodeEpochs(epochs);
  EXPECT_EQ(text, fmt::format("2\n{}\n1-0\n3-700\n", Crc("1-0\n3-700\n")));
  EXPECT_EQ(DecodeEpochs(text), epochs);
  EXPECT_EQ(DecodeEpochs("2\n0\n1-0\n3-700\n"), epochs);
  for (const char* bad : {"", "2\n0\n1-0\n", "1\n5\n1-0\n", "2\n0\n3-0\n1-7\n", "1\n0\n1\n"}) {
    EXPECT_EQ(DecodeEpochs(bad), std::nullopt) << bad;
  }
}

HOTFIRE_TEST(Failover, TheFirstMemberToStartBecomesMaster, 20) {
  Cluster cluster(SafeSettings(), {3, 1 + 2 * (seed % 3), options});
  EXPECT_EQ(cluster.master(), cluster.brokers[0]);
  EXPECT_THAT(cluster.InSync(), ElementsAre(1, 2, 3));
  EXPECT_EQ(cluster.brokers[0]->disk().Peek("brokerIdentity"), "DefaultCluster#a#1");
  EXPECT_EQ(cluster.Send(*cluster.brokers[0], "one"), 0);
}

TEST(Failover, AKilledMasterIsReplacedAtOnceAndReturnsAsASlave) {
  Cluster cluster(SafeSettings(), {.brokers = 3});
  sim::Node& old = *cluster.master();
  EXPECT_EQ(cluster.Send(old, "one"), 0);
  old.Kill();
  cluster.world.RunFor(1s);
  sim::Node& next = *cluster.master();
  EXPECT_NE(&next, &old);
  EXPECT_EQ(cluster.Send(next, "two"), 0);
  old.Start();
  cluster.StartTraffic();
  cluster.ExpectRecovery();
  cluster.ExpectNoLoss();
  EXPECT_EQ(cluster.master(), &next);
  EXPECT_NE(cluster.Send(old, "three"), 0);
}

// The client and the nameserver still reach it.
void CutOff(Cluster& cluster, sim::Node& node) {
  sim::Nodes others = cluster.controllers;
  for (sim::Node* broker : cluster.brokers) {
    if (broker != &node) others.push_back(broker);
  }
  cluster.world.network().Partition({&node}, others);
}

TEST(Failover, ByDefaultACutOffMasterTakesWritesThatAreThenTruncated) {
  Cluster cluster(DefaultSettings(), {});
  sim::Node& old = *cluster.brokers[0];
  sim::Node& next = *cluster.brokers[1];
  EXPECT_EQ(cluster.Send(old, "kept"), 0);
  cluster.world.RunFor(1s);
  CutOff(cluster, old);
  for (int count = 0; count < 100; ++count) EXPECT_EQ(cluster.Send(old, "lost"), 0);
  cluster.world.RunFor(90s);
  EXPECT_EQ(cluster.master(), &next);
  EXPECT_GT(cluster.Hits("nameserver.deposed-master-ignored"), 0);
  EXPECT_EQ(cluster.Read(old).size(), 101);
  EXPECT_EQ(cluster.Send(next, "new"), 0);

  cluster.world.network().HealAll();
  cluster.world.RunFor(15s);
  EXPECT_EQ(cluster.Hits("store.queues-truncated"), 1);
  next.Kill();
  cluster.world.RunFor(1s);
  EXPECT_EQ(cluster.Send(old, "last"), 0);
  cluster.world.RunFor(1s);
  EXPECT_THAT(cluster.Read(old), ElementsAre("kept", "new", "last"));
  for (const std::string_view key : {"kept", "lost", "new"}) {
    const QueryByKeyHeader query{.topic = Cluster::kTopic, .key = key, .most = 9, .end = INT64_MAX};
    const Frame found = cluster.Call(old.address(kBrokerPort), request::kQueryByKey, query);
    EXPECT_EQ(found.body().empty(), key == "lost") << key;
  }
}

HOTFIRE_TEST(Failover, ATruncationOutlivesDiskErrorsAndPowerLosses, 100) {
  Cluster cluster(DefaultSettings(), {.world = options});
  sim::Node& old = *cluster.brokers[0];
  sim::Random random = cluster.world.Fork("faults");
  for (uint64_t left = random.Below(30); left > 0; --left) EXPECT_EQ(cluster.Send(old, "kept"), 0);
  CutOff(cluster, old);
  for (int count = 0; count < 50; ++count) EXPECT_EQ(cluster.Send(old, "lost"), 0);
  cluster.world.RunFor(70s);  // So that the checkpoint covers what is to be cut.
  cluster.world.network().HealAll();
  const auto truncates = [&] { return cluster.Hits("replication.log-truncated") > 0; };
  ASSERT_TRUE(cluster.world.RunUntil(truncates, 30s));
  if (seed % 3 != 0) {
    const auto often = sim::Chance::Percent(10);
    old.disk().SetErrors({often, often, often});
  }
  cluster.world.RunFor(random.Between(0s, seed % 3 == 0 ? 30ms : 20s));
  old.disk().Mend();
  if (seed % 3 != 1) old.PowerLoss();
  old.Start();
  cluster.StartTraffic();
  cluster.ExpectRecovery();
}

TEST(Failover, WithAllAckACutOffMasterAcknowledgesAndShowsNothing) {
  Cluster cluster(SafeSettings(), {.brokers = 3});
  sim::Node& old = *cluster.brokers[0];
  EXPECT_EQ(cluster.Send(old, "kept"), 0);
  // It keeps one slave, which must not be enough even once the other has hung up.
  sim::Nodes majority = cluster.controllers;
  majority.push_back(cluster.brokers[2]);
  cluster.world.network().Partition({&old, cluster.brokers[1]}, majority);
  cluster.world.RunFor(30s);
  EXPECT_EQ(cluster.Send(old, "unconfirmed"), response::kFlushSlaveTimeout);
  EXPECT_THAT(cluster.Read(old), ElementsAre("kept"));
  cluster.world.network().HealAll();
  cluster.world.RunFor(15s);
  EXPECT_THAT(cluster.Read(*cluster.brokers[2]), ElementsAre("kept"));
  EXPECT_EQ(cluster.Hits("replication.log-truncated"), 2);
}

TEST(Failover, AMasterThatRestartsNeitherShowsNorReusesItsUnconfirmedOffsets) {
  Cluster cluster(SafeSettings(), {});
  sim::Node& master = *cluster.brokers[0];
  cluster.world.network().Partition({&master}, {cluster.brokers[1]});
  EXPECT_EQ(cluster.Send(master, "unconfirmed"), response::kFlushSlaveTimeout);
  master.PowerLoss();
  // The controllers hear nothing until it is back.
  master.Start();
  cluster.world.RunFor(500ms);
  ASSERT_EQ(cluster.Hits("controller.master-returned"), 1);
  EXPECT_THAT(cluster.Read(master), IsEmpty());
  EXPECT_EQ(cluster.Send(master, "next"), response::kFlushSlaveTimeout);
  cluster.world.network().HealAll();
  cluster.world.RunFor(5s);
  EXPECT_THAT(cluster.Read(master), ElementsAre("unconfirmed", "next"));
  EXPECT_EQ(cluster.Epoch(), 2);
}

TEST(SyncStateSet, ShrinksForASilentSlaveThenRefusesWritesAndGrowsAgain) {
  Cluster cluster(SafeSettings(), {});
  sim::Node& master = *cluster.brokers[0];
  cluster.brokers[1]->PowerLoss();
  EXPECT_EQ(cluster.Send(master, "waits"), response::kFlushSlaveTimeout);
  EXPECT_THAT(cluster.InSync(), ElementsAre(1, 2));
  cluster.world.RunFor(18s);
  EXPECT_THAT(cluster.InSync(), ElementsAre(1));
  EXPECT_EQ(cluster.Send(master, "refused"), response::kSystemError);
  cluster.brokers[1]->Start();
  cluster.world.RunFor(2s);
  EXPECT_EQ(cluster.Send(master, "taken"), 0);
  EXPECT_THAT(cluster.Read(master), ElementsAre("waits", "taken"));
}

TEST(SyncStateSet, AProposedSlaveIsWaitedForBeforeTheControllerAnswers) {
  BrokerSettings settings = SafeSettings();
  settings.min_in_sync_replicas = 1;
  Cluster cluster(settings, {});
  sim::Node& master = *cluster.brokers[0];
  sim::Node& slave = *cluster.brokers[1];
  slave.Kill();
  cluster.world.RunFor(1s);
  cluster.leader().When("controller.set-altered", 1, [&] { CutOff(cluster, master); });
  slave.Start();
  cluster.world.RunFor(2s);
  EXPECT_THAT(cluster.InSync(), ElementsAre(1, 2));
  EXPECT_EQ(cluster.Send(master, "alone"), response::kFlushSlaveTimeout);
}

TEST(SyncStateSet, AJoinOfUnknownOutcomeIsWithdrawn) {
  Cluster cluster(SafeSettings(), {.brokers = 3});
  sim::Node& master = *cluster.brokers[0];
  sim::Node& slave = *cluster.brokers[2];
  slave.Kill();
  cluster.world.RunFor(1s);
  master.When("broker.altering-set", 1, [&] {
    slave.Kill();
    cluster.world.network().Partition({&master}, cluster.controllers);
    cluster.world.After(1s, [&] { cluster.world.network().HealAll(); });
  });
  slave.Start();
  cluster.world.RunFor(5s);
  EXPECT_GT(cluster.Hits("replication.join-withdrawn"), 0);
  EXPECT_EQ(cluster.Send(master, "one"), 0);
}

TEST(Election, OnlyAnUncleanOneTakesAMemberThatIsOutOfSync) {
  for (const bool unclean : {false, true}) {
    BrokerSettings settings = DefaultSettings();
    settings.enable_elect_unclean_master = unclean;
    Cluster cluster(settings, {});
    cluster.brokers[1]->Kill();
    cluster.world.RunFor(1s);
    EXPECT_EQ(cluster.Send(*cluster.brokers[0], "alone"), 0);
    cluster.brokers[0]->Kill();
    cluster.brokers[1]->Start();
    cluster.world.RunFor(20s);
    EXPECT_EQ(cluster.master(), unclean ? cluster.brokers[1] : nullptr);
    cluster.brokers[0]->Start();
    cluster.world.RunFor(10s);
    EXPECT_EQ(cluster.Read(*cluster.master()).size(), unclean ? 0 : 1);
    EXPECT_THAT(cluster.InSync(), ElementsAre(1, 2));
  }
}

TEST(Election, PrefersTheLongestLog) {
  Cluster cluster(DefaultSettings(), {.brokers = 3});
  cluster.world.network().Partition({cluster.brokers[0]}, {cluster.brokers[1]});
  EXPECT_EQ(cluster.Send(*cluster.brokers[0], "one"), 0);
  cluster.world.RunFor(2s);
  cluster.brokers[0]->Kill();
  cluster.world.RunFor(1s);
  EXPECT_EQ(cluster.master(), cluster.brokers[2]);
}

TEST(Election, AnOperatorCanNameTheMaster) {
  Cluster cluster(SafeSettings(), {});
  const sim::Address leader = cluster.leader().address(kControllerPort);
  const auto elect = [&](int64_t id) {
    return cluster.Call(leader, request::kElectMaster, ElectHeader{{"", "a"}, id, true}).code();
  };
  EXPECT_EQ(elect(1), response::kMasterStillExists);
  EXPECT_EQ(elect(7), response::kElectionFailed);
  EXPECT_EQ(elect(2), 0);
  cluster.world.RunFor(1s);
  EXPECT_EQ(cluster.master(), cluster.brokers[1]);
  EXPECT_EQ(cluster.Send(*cluster.brokers[1], "one"), 0);
}

TEST(Election, OutlivesTheLeaderThatDecidedIt) {
  Cluster cluster(SafeSettings(), {.brokers = 3});
  sim::Node& leader = cluster.leader();
  leader.When("controller.elected", 1, [&] { leader.PowerLoss(); });
  cluster.brokers[0]->Kill();
  cluster.world.RunFor(20s);
  EXPECT_EQ(cluster.Epoch(), 2);
  EXPECT_EQ(cluster.Send(*cluster.master(), "one"), 0);
}

TEST(Election, ALeaderThatNoBrokerReachesMakesWay) {
  Cluster cluster(SafeSettings(), {.brokers = 3});
  cluster.world.network().Partition({&cluster.leader()}, cluster.brokers);
  cluster.brokers[0]->Kill();
  cluster.world.RunFor(40s);
  ASSERT_NE(cluster.master(), nullptr);
  EXPECT_EQ(cluster.Send(*cluster.master(), "one"), 0);
}

TEST(Controller, RestartingAllOfThemChangesNothing) {
  Cluster cluster(SafeSettings(), {});
  for (sim::Node* controller : cluster.controllers) controller->PowerLoss();
  cluster.world.RunFor(30s);
  EXPECT_EQ(cluster.Send(*cluster.brokers[0], "without them"), 0);
  for (sim::Node* controller : cluster.controllers) controller->Start();
  cluster.world.RunFor(30s);
  EXPECT_EQ(cluster.Epoch(), 1);
  EXPECT_THAT(cluster.InSync(), ElementsAre(1, 2));
}

TEST(Controller, FencesAndDescribes) {
  Cluster cluster(SafeSettings(), {});
  sim::Node& leader = cluster.leader();
  const sim::Address address = leader.address(kControllerPort);
  const auto alter = [&](AlterHeader header, const SyncSet& set) {
    return cluster.Call(address, request::kAlterSyncSet, header, EncodeSyncSet(set).view()).code();
  };
  EXPECT_EQ(alter({"b", 1, 1}, {{1}, 2}), response::kAlterFailed);
  EXPECT_EQ(alter({"a", 2, 1}, {{2}, 2}), response::kInvalidMaster);
  EXPECT_EQ(alter({"a", 1, 0}, {{1}, 2}), response::kFencedMasterEpoch);
  EXPECT_EQ(alter({"a", 1, 1}, {{1}, 1}), response::kFencedSyncSetEpoch);
  EXPECT_EQ(alter({"a", 1, 1}, {{1, 9}, 2}), response::kInvalidReplicas);
  EXPECT_EQ(alter({"a", 1, 1}, {{2}, 2}), response::kAlterFailed);
  EXPECT_EQ(cluster.Call(address, request::kAlterSyncSet).code(), response::kSystemError);
  EXPECT_EQ(cluster.Call(address, request::kApplyBrokerId, ApplyIdHeader{{"", "a"}, 2, "x"}).code(),
            response::kBrokerIdInvalid);
  EXPECT_THAT(cluster.Call(address, request::kSyncStateData, NoFields{}, R"(["a","b"])").body(),
              HasSubstr(R"("masterBrokerId":1,"masterEpoch":1,"syncStateSetEpoch":2,"inSync)"));
  for (sim::Node* node : cluster.controllers) {
    const sim::Address each = node->address(kControllerPort);
    const Frame found = cluster.Call(each, request::kFindLeader);
    EXPECT_EQ(found.Parse<LeaderReply>().value().leader_address, ToString(address));
    EXPECT_EQ(cluster.Call(each, request::kReplicaInfo, ReplicaInfoHeader{"a"}).code(),
              node == &leader ? 0 : response::kNotLeader);
  }
}

TEST(Failover, AMemberThatLostItsDiskRejoinsUnderANewId) {
  Cluster cluster(SafeSettings(), {});
  cluster.StartTraffic();
  cluster.world.RunFor(30s);
  cluster.brokers[0]->WipeDisk();
  cluster.brokers[0]->Start();
  cluster.ExpectRecovery();
  cluster.ExpectNoLoss();
  EXPECT_THAT(cluster.InSync(), ElementsAre(2, 3));
}

TEST(Failover, ASlaveThatIsBehindTheMastersFirstFileStartsAfresh) {
  BrokerSettings settings = DefaultSettings();
  settings.file_reserved_time = 0;
  settings.delete_when = "00";
  Cluster cluster(settings, {});
  sim::Node& master = *cluster.brokers[0];
  sim::Node& slave = *cluster.brokers[1];
  EXPECT_EQ(cluster.Send(master, "first"), 0);
  cluster.world.RunFor(1s);
  slave.Kill();
  for (int count = 1; count < 100; ++count) EXPECT_EQ(cluster.Send(master, "more"), 0);
  cluster.world.RunFor(80s);
  slave.Start();
  cluster.world.RunFor(2s);
  EXPECT_EQ(cluster.Hits("replication.slave-started-afresh"), 1);
  master.Kill();
  cluster.world.RunFor(1s);
  EXPECT_EQ(cluster.Send(slave, "last"), 0);
  cluster.world.RunFor(1s);
  EXPECT_THAT(cluster.Read(slave, 99), ElementsAre("more", "last"));
}

TEST(Failover, DelaysTimersAndOffsetsCarryOnUnderTheNewMaster) {
  Cluster cluster(SafeSettings(), {});
  sim::Node& old = *cluster.brokers[0];
  sim::Node& next = *cluster.brokers[1];
  EXPECT_EQ(cluster.Send(old, "1s", {property::kDelayLevel, "1"}), 0);
  EXPECT_EQ(cluster.Send(old, "3s", {property::kTimerDelaySeconds, "3"}), 0);
  EXPECT_EQ(cluster.Send(old, "30s", {property::kDelayLevel, "4"}), 0);
  EXPECT_EQ(cluster.Send(old, "40s", {property::kTimerDelaySeconds, "40"}), 0);
  EXPECT_THAT(cluster.Read(old), IsEmpty());  // Which creates the group.
  const QueueHeader queue{Cluster::kTopic, 0};
  cluster.Call(old.address(kBrokerPort), request::kUpdateOffset,
               UpdateOffsetHeader{"readers", queue, 1});
  cluster.world.RunFor(20s);
  const ElectHeader elect{{"", "a"}, 2, true};
  cluster.Call(cluster.leader().address(kControllerPort), request::kElectMaster, elect);
  cluster.world.RunFor(40s);
  EXPECT_THAT(cluster.Read(next), ElementsAre("1s", "3s", "30s", "40s"));
  EXPECT_EQ(cluster.Hits("broker.delay-delivered") + cluster.Hits("broker.timer-fired"), 4);
  const Frame reply = cluster.Call(next.address(kBrokerPort), request::kQueryOffset,
                                   QueryOffsetHeader{"readers", queue});
  EXPECT_EQ(reply.Parse<OffsetReply>().value().offset, 1);
}

TEST(Failover, ATransactionEndsUnderTheNewMaster) {
  Cluster cluster(SafeSettings(), {});
  sim::Node& next = *cluster.brokers[1];
  EXPECT_EQ(cluster.Send(*cluster.brokers[0], "half", {property::kTransactional, "true"}), 0);
  cluster.brokers[0]->Kill();
  cluster.world.RunFor(1s);
  const EndTransactionHeader end{.outcome = EndTransactionHeader::kCommit};
  EXPECT_EQ(cluster.Call(next.address(kBrokerPort), request::kEndTransaction, end).code(), 0);
  cluster.world.RunFor(1s);
  EXPECT_THAT(cluster.Read(next), ElementsAre("half"));
}

// Faults on brokers and controllers alike, as many at once as it draws.
void Strike(Cluster& cluster, uint64_t seed, std::vector<FaultKind> kinds) {
  sim::FaultSpace space{
      .kinds = std::move(kinds),
      .points = {"store.truncating", "broker.truncated", "broker.changing-role",
                 "broker.epoch-saved", "broker.altering-set", "broker.replicated", "store.appended",
                 "controller.elected", "controller.set-altered"},
      .most = 20,
      .longest = 25s,
      .calm_from = 90s};
  for (const sim::Nodes& nodes : {cluster.controllers, cluster.brokers}) {
    for (const sim::Node* node : nodes) space.nodes.emplace_back(node->name());
  }
  sim::FaultSchedule faults = sim::DrawFaults(space, seed);
  for (sim::Fault& fault : faults.faults) fault.at += cluster.world.now();
  faults.calm_from += cluster.world.now();
  SCOPED_TRACE(faults);
  sim::Apply(faults, cluster.world);
  cluster.StartTraffic();
  cluster.world.RunFor(space.calm_from);
  cluster.ExpectRecovery();
}

HOTFIRE_TEST(Chaos, SafeSettingsLoseNothingToKillsAndPartitions, 30) {
  BrokerSettings settings = SafeSettings();
  settings.slave_read_enable = true;
  Cluster cluster(settings, {2 + seed % 2, 3, options});
  Strike(cluster, seed,
         {FaultKind::kKill, FaultKind::kStop, FaultKind::kPause, FaultKind::kIsolate,
          FaultKind::kPartition, FaultKind::kPartitionOneWay, FaultKind::kSlowLink,
          FaultKind::kResetConnections, FaultKind::kSlowDisk});
  cluster.ExpectNoLoss();
}

HOTFIRE_TEST(Chaos, SafeSettingsLoseNothingWhileOneMemberFailsAtATime, 20) {
  Cluster cluster(SafeSettings(), {2 + seed % 2, 3, options});
  cluster.StartTraffic();
  sim::Random random = cluster.world.Fork("faults");
  for (int round = 0; round < 4; ++round) {
    cluster.world.RunFor(random.Between(0s, 5s));
    sim::Node& node = *random.Pick(cluster.brokers);
    random.Below(3) == 0 ? node.WipeDisk() : node.PowerLoss();
    cluster.world.RunFor(random.Between(0s, random.Below(2) == 0 ? 1s : 30s));
    node.Start();
    cluster.world.RunFor(25s);
  }
  cluster.ExpectRecovery();
  cluster.ExpectNoLoss();
}

HOTFIRE_TEST(Chaos, ReplicasConvergeAfterAnyFaultsThatKeepDisks, 40) {
  BrokerSettings settings = seed % 3 == 0 ? SafeSettings() : DefaultSettings();
  settings.enable_elect_unclean_master = seed % 5 < 2;
  settings.ha_transfer_batch_size = 100;  // So that slaves hold parts of records.
  Cluster cluster(settings, {2 + seed % 2, 1 + 2 * (seed % 7 % 3), options});
  std::vector<FaultKind> kinds = sim::AllFaultKinds();
  std::erase(kinds, FaultKind::kWipeDisk);
  std::erase(kinds, FaultKind::kFlipBit);
  Strike(cluster, seed, kinds);
}

}  // namespace
}  // namespace hotfire::broker
