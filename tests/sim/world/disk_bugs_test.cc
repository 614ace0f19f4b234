// For each disk fault, a small program that is wrong under it and under no mix of the others.
// Each program keeps a number on disk, and must never come back with one older than it has saved.
#include <gtest/gtest.h>

#include <array>
#include <string>

#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::sim {
namespace {

// A record fills one sector: the number in its first byte, and copies of it as the checksum.
std::string Encode(int number) {
  std::string record(kSectorSize, static_cast<char>('0' + number));
  return record;
}

StatusOr<int> Decode(std::string_view record) {
  if (record.empty() || record[0] < '0' || record != Encode(record[0] - '0')) {
    return absl::InternalError("corrupt");
  }
  return record[0] - '0';
}

Task<Status> Save(Host& host, int number) { return ReplaceFile(host.disk(), "n", Encode(number)); }

Task<StatusOr<int>> Load(Host& host) {
  const auto record = co_await ReadFile(host.disk(), "n");
  HOTFIRE_CO_TRY(record.status());
  co_return Decode(*record);
}

Task<std::unique_ptr<File>> Open(Host& host, std::string path) {
  co_return (co_await host.disk().Open(std::move(path), OpenMode::kCreate)).value();
}

Task<Status> PublishDraft(Host& host) {
  HOTFIRE_CO_TRY(co_await host.disk().Rename("draft", "n"));
  co_return co_await host.disk().SyncDirectory("");
}

Task<Status> SaveWithoutSync(Host& host, int number) {
  const auto file = co_await Open(host, "n");
  co_return co_await file->Write(0, Encode(number));
}

Task<Status> SaveInPlace(Host& host, int number) {
  const auto file = co_await Open(host, "n");
  HOTFIRE_CO_TRY(co_await file->Write(0, Encode(number)));
  co_return co_await file->Sync();
}

// Two slots, then one byte that names the current one. It needs a sync between the two writes.
Task<Status> SaveWithoutBarrier(Host& host, int number) {
  const auto file = co_await Open(host, "n");
  HOTFIRE_CO_TRY(co_await file->Write(number % 2 * kSectorSize, Encode(number)));
  HOTFIRE_CO_TRY(co_await file->Write(2 * kSectorSize, number % 2 == 0 ? "A" : "B"));
  co_return co_await file->Sync();
}

Task<StatusOr<int>> LoadFromSlot(Host& host) {
  const auto bytes = co_await ReadFile(host.disk(), "n");
  HOTFIRE_CO_TRY(bytes.status());
  if (bytes->back() != 'A' && bytes->back() != 'B') co_return absl::InternalError("corrupt");
  co_return Decode(bytes->substr((bytes->back() - 'A') * kSectorSize, kSectorSize));
}

Task<Status> SaveAsUnsyncedSize(Host& host, int number) {
  const auto file = co_await Open(host, "n");
  co_return co_await file->Resize(number);
}

Task<StatusOr<int>> LoadFromSize(Host& host) {
  const auto bytes = co_await ReadFile(host.disk(), "n");
  HOTFIRE_CO_TRY(bytes.status());
  co_return static_cast<int>(bytes->size());
}

Task<Status> SaveWithoutDirectorySync(Host& host, int number) {
  const auto file = co_await Open(host, "draft");
  HOTFIRE_CO_TRY(co_await file->Write(0, Encode(number)));
  HOTFIRE_CO_TRY(co_await file->Sync());
  co_return co_await host.disk().Rename("draft", "n");
}

Task<Status> SaveRetryingSync(Host& host, int number) {
  const auto file = co_await Open(host, "draft");
  HOTFIRE_CO_TRY(co_await file->Write(0, Encode(number)));
  while (!(co_await file->Sync()).ok()) co_await host.Sleep(1ms);
  co_return co_await PublishDraft(host);
}

template <StatusCode Ignored>
Task<Status> SaveIgnoring(Host& host, int number) {
  const auto file = co_await Open(host, "draft");
  const Status written = co_await file->Write(0, Encode(number));
  if (written.code() != Ignored) HOTFIRE_CO_TRY(written);
  HOTFIRE_CO_TRY(co_await file->Sync());
  co_return co_await PublishDraft(host);
}

Task<Status> SaveTrustingWriteback(Host& host, int number) {
  const auto file = co_await Open(host, "draft");
  HOTFIRE_CO_TRY(co_await file->Write(0, Encode(number)));
  co_await host.Sleep(31s);
  co_return co_await PublishDraft(host);
}

template <StatusCode TakenAsNew>
Task<StatusOr<int>> LoadOrStartAnew(Host& host) {
  const StatusOr<int> number = co_await Load(host);
  if (number.status().code() == TakenAsNew) co_return 0;
  co_return number;
}

Task<StatusOr<int>> LoadWithoutChecksum(Host& host) {
  const auto record = co_await ReadFile(host.disk(), "n");
  HOTFIRE_CO_TRY(record.status());
  int sum = 0;
  for (const char copy : *record) sum += copy - '0';
  co_return sum / static_cast<int>(kSectorSize);
}

enum Fault {
  kDroppedSector,
  kReorderedSectors,
  kTornSector,
  kLostSize,
  kLostName,
  kFailedSync,
  kFullDisk,
  kWriteError,
  kReadError,
  kSlowDisk,
  kFlippedBit,
  kTotalLoss,
  kFaultCount
};
using Faults = std::array<bool, kFaultCount>;

struct Program {
  const char* name;
  Fault weakness;
  Task<Status> (*save)(Host&, int) = Save;
  Task<StatusOr<int>> (*load)(Host&) = Load;
};

Faults DrawFaults(uint64_t seed) {
  Random random(seed);
  Faults faults;
  for (bool& fault : faults) fault = random.Happens(Chance::OneIn(3));
  return faults;
}

Task<> SaveUntilError(Host& host, const Program& program, int& saved) {
  while ((co_await program.save(host, saved + 1)).ok()) {
    ++saved;
    co_await host.Sleep(1ms);
  }
}

Chance OddsIf(bool fault) { return fault ? Chance::OneIn(8) : Chance{}; }

// Cuts the power at some point of a series of saves, and judges what is loaded afterwards.
bool Holds(const Program& program, uint64_t seed, const Faults& faults) {
  const PowerLossOptions power_loss{faults[kDroppedSector], faults[kReorderedSectors],
                                    faults[kTornSector], faults[kLostSize], faults[kLostName]};
  Machine machine({.seed = seed, .disk = {.power_loss = power_loss}});
  auto& [world, node, host, disk] = machine;
  EXPECT_TRUE(machine.Await(program.save(host, 0)).ok());
  world.RunFor(60s);

  disk.SetErrors({.write = OddsIf(faults[kWriteError]), .sync = OddsIf(faults[kFailedSync])});
  if (faults[kSlowDisk]) disk.SetSlow(1s);
  if (faults[kFullDisk]) disk.FillTo({Chance::kCertain});
  int saved = 0;
  TaskGroup saver(host);
  saver.Spawn(SaveUntilError(host, program, saved));
  for (uint64_t steps = world.Fork("steps").Below(30); steps > 0; --steps) world.Step();
  saver.Cancel();
  faults[kTotalLoss] ? node.WipeDisk() : node.PowerLoss();
  if (faults[kFlippedBit]) disk.FlipBit();

  disk.SetErrors({.read = OddsIf(faults[kReadError])});
  node.Start();
  const StatusOr<int> loaded = machine.Await(program.load(host));
  // No program can undo these faults, so under them it is right to say that the number is lost.
  if (!loaded.ok()) return faults[kReadError] || faults[kFlippedBit] || faults[kTotalLoss];
  return *loaded == saved || *loaded == saved + 1;
}

constexpr uint64_t kSeeds = 3'000;

TEST(DiskBugs, NoFaultBreaksTheCarefulProgram) {
  for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
    ASSERT_TRUE(Holds({}, seed, DrawFaults(seed))) << "seed " << seed;
  }
}

using DiskBug = testing::TestWithParam<Program>;

TEST_P(DiskBug, IsCaughtUnderItsFaultAndPassesWithoutIt) {
  const Program& program = GetParam();
  int caught = 0;
  for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
    Faults faults = DrawFaults(seed);
    faults[program.weakness] = false;
    ASSERT_TRUE(Holds(program, seed, faults)) << "seed " << seed;
    faults[program.weakness] = true;
    caught += !Holds(program, seed, faults);
  }
  EXPECT_GT(caught, 0);
}

void PrintTo(const Program& program, std::ostream* out) { *out << program.name; }

INSTANTIATE_TEST_SUITE_P(
    Each, DiskBug,
    testing::ValuesIn(std::to_array<Program>({
        {"DroppedSector", kDroppedSector, SaveWithoutSync},
        {"ReorderedSectors", kReorderedSectors, SaveWithoutBarrier, LoadFromSlot},
        {"TornSector", kTornSector, SaveInPlace},
        {"LostSize", kLostSize, SaveAsUnsyncedSize, LoadFromSize},
        {"LostName", kLostName, SaveWithoutDirectorySync},
        {"FailedSync", kFailedSync, SaveRetryingSync},
        {"FullDisk", kFullDisk, SaveIgnoring<StatusCode::kResourceExhausted>},
        {"WriteError", kWriteError, SaveIgnoring<StatusCode::kDataLoss>},
        {"ReadError", kReadError, Save, LoadOrStartAnew<StatusCode::kDataLoss>},
        {"SlowDisk", kSlowDisk, SaveTrustingWriteback},
        {"FlippedBit", kFlippedBit, Save, LoadWithoutChecksum},
        {"TotalLoss", kTotalLoss, Save, LoadOrStartAnew<StatusCode::kNotFound>},
    })));

}  // namespace
}  // namespace hotfire::sim
