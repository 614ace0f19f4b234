// Files, and the effect of each disk fault.
#include <gmock/gmock.h>

#include <bit>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::sim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Outcomes = std::set<std::string>;

constexpr Chance kAlways{Chance::kCertain};

struct Drive : Machine {
  using Machine::Machine;

  std::unique_ptr<File> Open(std::string path) {
    return Await(disk.Open(std::move(path), OpenMode::kCreate)).value();
  }
  StatusCode Write(std::string path, uint64_t offset, std::string_view bytes) {
    return Await(Open(std::move(path))->Write(offset, bytes)).code();
  }
  StatusCode Sync(std::string path) { return Await(Open(std::move(path))->Sync()).code(); }
  std::string Read(std::string path) {
    return Await(ReadFile(disk, std::move(path))).value_or("missing");
  }
};

struct Files : testing::Test, Drive {};

// What `look` sees after `prepare` and a power loss, under many seeds.
template <typename Prepare, typename Look>
Outcomes AfterPowerLoss(Prepare prepare, Look look, PowerLossOptions options = {}) {
  Outcomes outcomes;
  for (uint64_t seed = 1; seed <= 300; ++seed) {
    Drive drive({.seed = seed, .disk = {.power_loss = options}});
    prepare(drive);
    drive.node.PowerLoss();
    drive.node.Start();
    outcomes.insert(look(drive));
  }
  return outcomes;
}

std::string Contents(Drive& drive) { return drive.Read("f"); }

// A letter for each sector of "f": its only one, or '/' if it is torn.
std::string Sectors(Drive& drive) {
  const std::string bytes = drive.Read("f");
  std::string letters;
  for (size_t at = 0; at < bytes.size(); at += kSectorSize) {
    letters += bytes[at] == bytes[at + kSectorSize - 1] ? bytes[at] : '/';
  }
  return letters;
}

std::string Names(Drive& drive) {
  std::string names;
  for (const std::string& path : drive.disk.Paths()) names += path + ";";
  return names;
}

void OverwriteTwoSectors(Drive& drive) {
  drive.disk.Install("f", std::string(2 * kSectorSize, 'o'));
  drive.Write("f", 0, std::string(2 * kSectorSize, 'n'));
}

TEST_F(Files, ReadBackWithHolesAsZeros) {
  Write("f", 2, "ab");
  EXPECT_EQ(Read("f"), std::string("\0\0ab", 4));
  const auto file = Open("f");
  ASSERT_TRUE(Await(file->Resize(3)).ok());
  ASSERT_TRUE(Await(file->Resize(4)).ok());
  EXPECT_EQ(Read("f"), std::string("\0\0a\0", 4));
  std::string into(9, 'x');
  EXPECT_EQ(Await(file->Read(3, into)).value(), 1);
  EXPECT_EQ(Await(file->Read(99, into)).value(), 0);
}

TEST_F(Files, AreListedRenamedAndRemoved) {
  for (const char* path : {"d/b/x", "d/b/y", "d/b.txt", "d/a", "e"}) Write(path, 0, path);
  EXPECT_THAT(Await(disk.List("d")).value(), ElementsAre("a", "b", "b.txt"));
  EXPECT_TRUE(Await(disk.Rename("d/a", "e")).ok());
  EXPECT_EQ(Read("e"), "d/a");
  const auto still_open = Open("e");
  EXPECT_TRUE(Await(disk.Remove("e")).ok());
  EXPECT_EQ(Await(still_open->Stat())->size, 3);
  EXPECT_THAT(Await(disk.List("")).value(), ElementsAre("d"));
  EXPECT_EQ(disk.usage().used, 3 * kPageSize);
}

TEST_F(Files, RefuseWhatMakesNoSense) {
  Write("d/f", 0, "x");
  EXPECT_EQ(Await(disk.Open("g", OpenMode::kExisting)).status().code(), StatusCode::kNotFound);
  EXPECT_EQ(Await(disk.Remove("g")).code(), StatusCode::kNotFound);
  EXPECT_EQ(Await(disk.Rename("g", "h")).code(), StatusCode::kNotFound);
  for (const char* path : {"d", "d/f/g", "../f"}) {
    EXPECT_EQ(Await(disk.Open(path, OpenMode::kCreate)).status().code(),
              StatusCode::kInvalidArgument);
  }
  EXPECT_EQ(Write("d/f", UINT64_MAX, "xy"), StatusCode::kResourceExhausted);
  EXPECT_EQ(Read("d/f"), "x");
}

TEST_F(Files, AreSparse) {
  const auto file = Open("f");
  ASSERT_TRUE(Await(file->Resize(1 << 30)).ok());
  Write("f", 1 << 29, "x");
  EXPECT_EQ(Await(file->Stat())->size, 1 << 30);
  EXPECT_EQ(Await(disk.Usage())->used, kPageSize);
  EXPECT_EQ(disk.Peek("f", 1 << 29, 2), std::string("x\0", 2));
}

TEST_F(Files, TakeTheirTimesFromTheNodesClock) {
  node.clock().Step(-24h);
  Write("f", 0, "x");
  const WallTime written = node.clock().PeekWall();
  world.RunFor(1h);
  EXPECT_EQ(Await(Open("f")->Stat())->modified, written);
}

TEST_F(Files, KillKeepsTheCache) {
  Write("f", 0, "unsynced");
  node.Kill();
  node.Start();
  EXPECT_EQ(Read("f"), "unsynced");
}

TEST(PowerLoss, KeepsDropsOrTearsEachSectorInAnyOrder) {
  EXPECT_THAT(AfterPowerLoss(OverwriteTwoSectors, Sectors),
              testing::IsSupersetOf({"oo", "nn", "on", "no", "/o", "o/", "n/", "/n"}));
}

TEST(PowerLoss, DoesOnlyWhatItsOptionsAllow) {
  EXPECT_EQ(AfterPowerLoss(OverwriteTwoSectors, Sectors, {.tears = false}),
            (Outcomes{"oo", "nn", "on", "no"}));
  EXPECT_EQ(AfterPowerLoss(OverwriteTwoSectors, Sectors, {.reorders = false}),
            (Outcomes{"oo", "/o", "no", "n/", "nn"}));
  EXPECT_EQ(AfterPowerLoss(OverwriteTwoSectors, Sectors, {.drops_sectors = false}), Outcomes{"nn"});
}

TEST(PowerLoss, SparesWhatWasSynced) {
  const auto prepare = [](Drive& drive) {
    OverwriteTwoSectors(drive);
    drive.Sync("f");
  };
  EXPECT_EQ(AfterPowerLoss(prepare, Sectors), Outcomes{"nn"});
}

TEST(PowerLoss, TakesWhatWasWrittenDuringASync) {
  const auto prepare = [](Drive& drive) {
    drive.disk.Install("f", "a");
    drive.Write("f", 0, "b");
    const auto file = drive.Open("f");
    const auto write_soon = [](Host& host, File& to) -> Task<> {
      co_await host.Sleep(1us);
      EXPECT_TRUE((co_await to.Write(0, "c")).ok());
    };
    TaskGroup writer(drive.host);
    writer.Spawn(write_soon(drive.host, *file));
    drive.Sync("f");
  };
  EXPECT_EQ(AfterPowerLoss(prepare, Contents), (Outcomes{"b", "c"}));
}

TEST(PowerLoss, CanLoseASizeOrLeaveItOverZeros) {
  const auto append = [](Drive& drive) {
    drive.disk.Install("f", "a");
    drive.Write("f", 1, "b");
  };
  EXPECT_EQ(AfterPowerLoss(append, Contents), (Outcomes{"a", "ab", std::string("a\0", 2)}));
}

TEST(PowerLoss, CanUndoEachNameUnlessItsDirectoryIsSynced) {
  const auto change_names = [](Drive& drive) {
    drive.disk.Install("d/old", "x");
    drive.disk.Install("removed", "x");
    drive.Sync("created");
    EXPECT_TRUE(drive.Await(drive.disk.Rename("d/old", "d/new")).ok());
    EXPECT_TRUE(drive.Await(drive.disk.Remove("removed")).ok());
  };
  EXPECT_EQ(AfterPowerLoss(change_names, Names).size(), 8);
  const auto and_sync = [&](Drive& drive) {
    change_names(drive);
    EXPECT_TRUE(drive.Await(drive.disk.SyncDirectory("")).ok());
  };
  EXPECT_EQ(AfterPowerLoss(and_sync, Names), (Outcomes{"created;d/new;", "created;d/old;"}));
}

TEST(PowerLoss, NeverLeavesAFileAndADirectoryOfOneName) {
  const auto prepare = [](Drive& drive) {
    drive.disk.Install("a", "x");
    EXPECT_TRUE(drive.Await(drive.disk.Remove("a")).ok());
    drive.Open("a/b");
  };
  EXPECT_EQ(AfterPowerLoss(prepare, Names), (Outcomes{"", "a/b;"}));
}

TEST(Writeback, SavesBytesAndNamesWithin30SecondsOrLaterOnASlowDisk) {
  const auto wait = [](Duration slowness, Duration time) {
    return [=](Drive& drive) {
      drive.disk.SetSlow(slowness);
      drive.Write("f", 0, "x");
      drive.world.RunFor(time);
    };
  };
  const Outcomes at_risk = {"missing", "", std::string(1, '\0'), "x"};
  EXPECT_EQ(AfterPowerLoss(wait(0s, 4s), Contents), at_risk);
  EXPECT_EQ(AfterPowerLoss(wait(0s, 30s), Contents), Outcomes{"x"});
  EXPECT_EQ(AfterPowerLoss(wait(1s, 90s), Contents), at_risk);
  EXPECT_EQ(AfterPowerLoss(wait(1s, 130s), Contents), Outcomes{"x"});
}

TEST(FailedSync, CanDropPagesThatStillReadBackAndThatNoLaterSyncSaves) {
  const auto fail_and_retry = [](Drive& drive) {
    OverwriteTwoSectors(drive);
    drive.disk.SetErrors({.sync = kAlways});
    EXPECT_EQ(drive.Sync("f"), StatusCode::kDataLoss);
    drive.disk.Mend();
    drive.Write("f", kSectorSize, std::string(kSectorSize, 'r'));
    EXPECT_EQ(drive.Sync("f"), StatusCode::kOk);
    EXPECT_EQ(Sectors(drive), "nr");
  };
  EXPECT_EQ(AfterPowerLoss(fail_and_retry, Sectors), (Outcomes{"nr", "or"}));
}

TEST(FailedSync, NeverUndoesASyncBesideItThatSucceeds) {
  bool succeeded = false;
  const auto sync_twice = [&](Drive& drive) {
    const auto sync = [](File& file, bool& ok) -> Task<> {
      if ((co_await file.Sync()).ok()) ok = true;
    };
    succeeded = false;
    OverwriteTwoSectors(drive);
    drive.disk.SetErrors({.sync = Chance::OneIn(2)});
    const auto file = drive.Open("f");
    TaskGroup syncs(drive.host);
    syncs.Spawn(sync(*file, succeeded));
    syncs.Spawn(sync(*file, succeeded));
    drive.world.Run();
  };
  const auto look = [&](Drive& drive) { return succeeded ? Sectors(drive) : "failed"; };
  EXPECT_EQ(AfterPowerLoss(sync_twice, look), (Outcomes{"nn", "failed"}));
}

TEST_F(Files, FullDiskTakesWhatFitsAndAllowsOverwrites) {
  disk.set_capacity(2 * kPageSize);
  EXPECT_EQ(Write("f", 0, std::string(3 * kPageSize, 'x')), StatusCode::kResourceExhausted);
  EXPECT_EQ(Read("f").size(), 2 * kPageSize);
  EXPECT_EQ(Write("f", 0, "y"), StatusCode::kOk);
  EXPECT_EQ(Write("g", 0, "y"), StatusCode::kResourceExhausted);
  EXPECT_TRUE(Await(disk.Remove("f")).ok());
  EXPECT_EQ(Write("g", 0, "y"), StatusCode::kOk);
}

TEST_F(Files, FillerTakesSpaceUntilMended) {
  disk.set_capacity(100 * kPageSize);
  Write("f", 0, "x");
  disk.FillTo(Chance::Percent(88));
  EXPECT_EQ(Await(disk.Usage())->used, 88 * kPageSize);
  disk.FillTo(kAlways);
  EXPECT_EQ(Write("g", 0, "x"), StatusCode::kResourceExhausted);
  disk.Mend();
  EXPECT_EQ(disk.usage().used, kPageSize);
}

TEST_F(Files, ErrorsStrikeOnlyTheirKindOfCall) {
  disk.Install("f", "old");
  const auto file = Open("f");
  disk.SetErrors({.write = kAlways});
  EXPECT_EQ(Write("f", 0, "new"), StatusCode::kDataLoss);
  EXPECT_EQ(Await(disk.Remove("f")).code(), StatusCode::kDataLoss);
  EXPECT_EQ(Read("f"), "old");
  disk.SetErrors({.read = kAlways});
  std::string into(3, ' ');
  EXPECT_EQ(Await(file->Read(0, into)).status().code(), StatusCode::kDataLoss);
  EXPECT_TRUE(Await(file->Write(0, "new")).ok());
  EXPECT_TRUE(Await(file->Sync()).ok());
}

TEST_F(Files, FailedWriteCanLeaveItsFront) {
  disk.SetErrors({.write = kAlways});
  std::set<size_t> sizes;
  for (int index = 0; index < 50; ++index) {
    const std::string path = std::to_string(index);
    EXPECT_EQ(Write(path, 0, std::string(3 * kPageSize, 'x')), StatusCode::kDataLoss);
    sizes.insert(Read(path).size());
  }
  EXPECT_THAT(sizes, ElementsAre(0, kPageSize, 2 * kPageSize));
}

TEST_F(Files, SlowDiskDelaysEvenCachedCalls) {
  const auto file = Open("f");
  EXPECT_TRUE(Await(file->Write(0, "x")).ok());
  EXPECT_EQ(world.now(), 0s);
  disk.SetSlow(2s);
  EXPECT_TRUE(Await(file->Write(0, "x")).ok());
  EXPECT_TRUE(Await(file->Sync()).ok());
  EXPECT_GE(world.now(), 2s);
  EXPECT_LE(world.now(), 4002ms);
}

TEST_F(Files, FlipChangesOneBitForGoodAndSaysWhere) {
  EXPECT_FALSE(disk.FlipBit().has_value());
  std::string bytes(5'000, 'x');
  disk.Install("log/f", bytes);
  disk.Install("other", bytes);
  const DiskDamage damage = disk.FlipBit("log/").value();
  node.PowerLoss();
  EXPECT_EQ(damage.path, "log/f");
  EXPECT_EQ(Read("other"), bytes);
  const char flipped = bytes[damage.range.begin] = Read("log/f")[damage.range.begin];
  EXPECT_EQ(std::popcount(static_cast<uint8_t>(flipped ^ 'x')), 1);
  EXPECT_EQ(Read("log/f"), bytes);
}

TEST(SharedPages, OnlyEqualPagesAreHeldOnce) {
  SharedPages shared;
  auto first = std::make_shared<PageBytes>();
  auto equal = std::make_shared<PageBytes>();
  auto other = std::make_shared<PageBytes>(PageBytes{'x'});
  for (auto* page : {&first, &equal, &other}) shared.Offer(7, *page);
  EXPECT_EQ(first, equal);
  EXPECT_NE(first, other);
}

TEST_F(Files, AChangeToOneOfTwoEqualFilesLeavesTheOther) {
  const std::string bytes(2 * kPageSize, 'x');
  disk.Install("kept", bytes);
  for (const char* path : {"written", "cut", "flipped"}) disk.Install(path, bytes);
  EXPECT_EQ(Write("written", 5, "y"), StatusCode::kOk);
  EXPECT_TRUE(Await(Open("cut")->Resize(5)).ok());
  EXPECT_TRUE(disk.FlipBit("flipped").has_value());
  EXPECT_EQ(Read("written").substr(4, 3), "xyx");
  EXPECT_EQ(Read("kept"), bytes);
}

TEST(PowerLoss, LeavesAnEqualFileThatWasDurable) {
  const std::string bytes(kPageSize, 'x');
  const auto prepare = [&](Drive& drive) {
    drive.disk.Install("f", bytes);
    drive.disk.Install("unsynced", std::string(kPageSize, 'o'));
    drive.Write("unsynced", 0, bytes);
  };
  EXPECT_EQ(AfterPowerLoss(prepare, Contents), Outcomes{bytes});
}

TEST_F(Files, WipeTakesEvenWhatWasDurable) {
  disk.Install("f", "abc");
  const std::vector<DiskDamage> damage = node.WipeDisk();
  ASSERT_EQ(damage.size(), 1);
  EXPECT_EQ(damage[0].range.end, 3);
  EXPECT_FALSE(node.running());
  EXPECT_THAT(disk.Paths(), IsEmpty());
  EXPECT_EQ(disk.usage().used, 0);
}

TEST_F(Files, ObserverSeesEachWrite) {
  std::string seen;
  disk.Observe([&](std::string_view path, uint64_t offset, std::string_view bytes) {
    seen += fmt::format("{} {} {};", path, offset, bytes);
  });
  Write("f", 0, "ab");
  Write("g", 7, "c");
  EXPECT_EQ(seen, "f 0 ab;g 7 c;");
}

}  // namespace
}  // namespace hotfire::sim
