#include "hotfire/sim/runtime/disk.h"

#include <fmt/format.h>

#include "hotfire/sim/live/live.h"
#include "hotfire/sim/runtime/task_group.h"
#include "hotfire/sim/world/world.h"
#include "hotfire/tests/sim/conformance/conformance.h"

namespace hotfire::sim {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using enum absl::StatusCode;
using enum OpenMode;

Task<std::unique_ptr<File>> Make(Host& host, std::string path, std::string contents = "") {
  auto file = Must(co_await host.disk().Open(std::move(path), kCreate));
  Must(co_await file->Write(0, contents));
  co_return file;
}

Task<> ExpectAt(File& file, uint64_t offset, size_t count, std::string expected) {
  std::string bytes(count, '?');
  bytes.resize(Must(co_await file.Read(offset, bytes)));
  EXPECT_EQ(bytes, expected) << "at " << offset;
}

Task<> ExpectFile(Host& host, std::string path, std::string expected) {
  const std::string contents = Must(co_await ReadFile(host.disk(), path));
  EXPECT_EQ(contents, expected) << path;
}

// `expected` is the names, each followed by a space.
Task<> ExpectList(Host& host, std::string directory, std::string expected) {
  std::string listed;
  for (const std::string& name : Must(co_await host.disk().List(directory))) listed += name + " ";
  EXPECT_EQ(listed, expected) << "in '" << directory << "'";
}

template <typename Result>
Task<> Expect(absl::StatusCode code, Task<Result> call, std::string what) {
  const Result result = co_await call;
  EXPECT_EQ(CodeOf(result), code) << what;
}

CONFORMANCE_TEST(File, ReadsWhatWasWrittenAndIsShortOnlyAtTheEnd) {
  const auto file = co_await Make(host, "a", "hello world");
  Must(co_await file->Write(6, "W"));
  co_await ExpectAt(*file, 0, 11, "hello World");
  co_await ExpectAt(*file, 6, 100, "World");
  co_await ExpectAt(*file, 3, 0, "");
  for (const uint64_t offset : {uint64_t{11}, uint64_t{12}, uint64_t{1} << 40, UINT64_MAX}) {
    co_await ExpectAt(*file, offset, 4, "");
  }
}

CONFORMANCE_TEST(File, FillsAGapWithZerosButDoesNotGrowForAnEmptyWrite) {
  const auto file = co_await Make(host, "a", "x");
  Must(co_await file->Write(10'000, "y"));
  Must(co_await file->Write(20'000, ""));
  co_await ExpectFile(host, "a", "x" + std::string(9'999, '\0') + "y");
}

CONFORMANCE_TEST(File, ForgetsWhatAResizeCutOff) {
  const auto file = co_await Make(host, "a", "abcdef");
  Must(co_await file->Resize(2));
  Must(co_await file->Resize(uint64_t{8} << 30));
  const FileInfo info = Must(co_await file->Stat());
  EXPECT_EQ(info.size, uint64_t{8} << 30);
  co_await ExpectAt(*file, 0, 4, "ab\0\0"s);
  co_await ExpectAt(*file, info.size - 1, 4, "\0"s);
}

CONFORMANCE_TEST(File, RefusesASizeThatNoFileCanHave) {
  const auto file = co_await Make(host, "a", "abc");
  co_await Expect(kResourceExhausted, file->Write(UINT64_MAX - 1, "xyz"), "write");
  co_await Expect(kResourceExhausted, file->Resize(UINT64_MAX), "resize");
  co_await ExpectAt(*file, 0, 4, "abc");
}

CONFORMANCE_TEST(File, NotesWhenItWasLastWritten) {
  const auto file = co_await Make(host, "a", "x");
  const FileInfo first = Must(co_await file->Stat());
  EXPECT_LT(std::chrono::abs(first.modified - host.WallClock()), 10s);
  co_await host.Sleep(30ms);
  Must(co_await file->Write(0, "y"));
  const FileInfo second = Must(co_await file->Stat());
  EXPECT_GT(second.modified, first.modified);
}

CONFORMANCE_TEST(File, OutlivesItsName) {
  const auto file = co_await Make(host, "a", "one");
  const auto twin = Must(co_await host.disk().Open("a", kExisting));
  Must(co_await host.disk().Rename("a", "b"));
  Must(co_await file->Write(0, "two"));
  co_await ExpectFile(host, "b", "two");
  Must(co_await host.disk().Remove("b"));
  Must(co_await file->Write(0, "six"));
  Must(co_await file->Sync());
  co_await ExpectAt(*twin, 0, 9, "six");
  co_await ExpectList(host, "", "");
}

CONFORMANCE_TEST(File, SyncsFromManyTasksAndSurvivesTheirCancellation) {
  const auto save = [](Host& on, int number, int& saved) -> Task<> {
    const auto file = co_await Make(on, fmt::format("d/{}", number), "x");
    Must(co_await file->Sync());
    Must(co_await on.disk().SyncDirectory("d"));
    ++saved;
  };
  int saved = 0;
  TaskGroup tasks(host);
  for (int number = 0; number < 8; ++number) tasks.Spawn(save(host, number, saved));
  co_await host.Yield();
  tasks.Cancel();
  for (int number = 0; number < 8; ++number) tasks.Spawn(save(host, number, saved));
  co_await tasks.Join();
  EXPECT_EQ(saved, 8);
  co_await ExpectList(host, "d", "0 1 2 3 4 5 6 7 ");
}

CONFORMANCE_TEST(Disk, CreatesDirectoriesAndKeepsWhatAFileHolds) {
  co_await Make(host, "a/b/c d é", "kept");
  co_await Make(host, "a/b/c d é");
  co_await ExpectFile(host, "a/b/c d é", "kept");
}

CONFORMANCE_TEST(Disk, FindsNoFileAtAMissingNameOrADirectory) {
  co_await Make(host, "d/file");
  for (const char* path : {"none", "none/x", "d", "d/file/x"}) {
    co_await Expect(kNotFound, host.disk().Open(path, kExisting), path);
    co_await Expect(kNotFound, host.disk().Rename(path, "new/name"), path);
    co_await Expect(kNotFound, host.disk().Remove(path), path);
  }
  co_await ExpectList(host, "", "d ");
}

CONFORMANCE_TEST(Disk, RefusesPathsThatAreNotPlainAndRelative) {
  co_await Make(host, "a");
  const std::vector<std::string> paths = {"",       "/",    ".",  "..",   "../x",
                                          "d/../x", "d//x", "d/", "x\0y"s};
  for (const std::string& path : paths) {
    co_await Expect(kInvalidArgument, host.disk().Open(path, kCreate), path);
    co_await Expect(kInvalidArgument, host.disk().Rename("a", path), path);
    co_await Expect(kInvalidArgument, host.disk().Rename(path, "a"), path);
    co_await Expect(kInvalidArgument, host.disk().Remove(path), path);
    if (path.empty()) continue;
    co_await Expect(kInvalidArgument, host.disk().List(path), path);
    co_await Expect(kInvalidArgument, host.disk().SyncDirectory(path), path);
  }
  co_await ExpectList(host, "", "a ");
}

CONFORMANCE_TEST(Disk, LetsAFileTakeADirectorysNameOnlyOnceItIsEmpty) {
  co_await Make(host, "a");
  co_await Make(host, "d/e/file");
  for (const char* path : {"d", "d/e", "d/e/file/x", "a/x"}) {
    co_await Expect(kInvalidArgument, host.disk().Open(path, kCreate), path);
    co_await Expect(kInvalidArgument, host.disk().Rename("a", path), path);
  }
  Must(co_await host.disk().Remove("d/e/file"));
  co_await Make(host, "d", "now a file");
  co_await ExpectFile(host, "d", "now a file");
}

CONFORMANCE_TEST(Disk, RenamesOverAFileIntoNewDirectoriesAndOntoItself) {
  co_await Make(host, "a", "new");
  const auto old = co_await Make(host, "b", "old");
  Must(co_await host.disk().Rename("a", "b"));
  Must(co_await host.disk().Rename("b", "b"));
  Must(co_await host.disk().Rename("b", "x/y/c"));
  co_await ExpectFile(host, "x/y/c", "new");
  co_await ExpectAt(*old, 0, 9, "old");
  co_await ExpectList(host, "", "x ");
}

CONFORMANCE_TEST(Disk, ListsSortedNamesAndOnlyDirectoriesThatHoldFiles) {
  for (const char* path : {"b", "a/1", "a/2/x", "a.txt", "B", ".hidden", "gone/deep/x"}) {
    co_await Make(host, path);
  }
  Must(co_await host.disk().Remove("gone/deep/x"));
  co_await ExpectList(host, "", ".hidden B a a.txt b ");
  co_await ExpectList(host, "a", "1 2 ");
  for (const char* directory : {"gone", "none", "b", "b/x"}) {
    co_await ExpectList(host, directory, "");
    Must(co_await host.disk().SyncDirectory(directory));
  }
}

CONFORMANCE_TEST(Disk, ReplacesAFileAndLeavesNoDraft) {
  Must(co_await ReplaceFile(host.disk(), "config/topics", "a longer text"));
  Must(co_await ReplaceFile(host.disk(), "config/topics", "short"));
  co_await ExpectFile(host, "config/topics", "short");
  co_await ExpectList(host, "config", "topics ");
}

CONFORMANCE_TEST(Disk, CountsWrittenBytesAsUsed) {
  const auto file = co_await Make(host, "a", std::string(100'000, 'x'));
  Must(co_await file->Sync());
  const DiskUsage usage = Must(co_await host.disk().Usage());
  EXPECT_GE(usage.used, 100'000U);
  EXPECT_LT(usage.used, usage.capacity);
}

// Two names at three depths, so that files and directories keep getting in each other's way.
std::string DrawPath(Random& random) {
  std::string path;
  for (int64_t depth = random.Between(1, 3); depth > 0; --depth) {
    path += random.Below(2) == 0 ? "/a" : "/b";
  }
  return path.substr(1);
}

// Makes one random call, and describes it and its answer.
Task<std::string> CallAtRandom(Disk& disk, Random& random, std::unique_ptr<File>& file) {
  const std::string path = DrawPath(random);
  const std::string other = DrawPath(random);
  const uint64_t offset = random.Below(10'000);
  std::string bytes(random.Below(5'000), static_cast<char>(offset));
  const auto tell = [&](std::string_view call, const Status& status, std::string_view answer = "") {
    return fmt::format("{} ({}, {}, {}): {} {:x}", call, path, other, offset,
                       absl::StatusCodeToString(status.code()), HashName(answer));
  };
  switch (const uint64_t call = random.Below(9)) {
    case 0:
    case 1: {
      auto opened = co_await disk.Open(path, call == 0 ? kCreate : kExisting);
      if (opened.ok()) file.swap(*opened);
      co_return tell(call == 0 ? "create" : "open", opened.status());
    }
    case 2:
      co_return tell("rename", co_await disk.Rename(path, other));
    case 3:
      co_return tell("remove", co_await disk.Remove(path));
    case 4: {
      const auto names = Must(co_await disk.List(std::string(DirectoryOf(path))));
      co_return tell("list", {}, fmt::to_string(fmt::join(names, " ")));
    }
    case 5:
      co_return tell("write", co_await file->Write(offset, bytes));
    case 6:
      co_return tell("resize", co_await file->Resize(offset));
    case 7:
      bytes.resize(Must(co_await file->Read(offset, bytes)));
      co_return tell("read", {}, bytes);
    default: {
      const StatusOr<std::string> contents = co_await ReadFile(disk, path);
      co_return tell("read-file", contents.status(), contents.value_or(""));
    }
  }
}

Task<> Transcribe(Host& host, uint64_t seed, std::vector<std::string>& transcript) {
  Random random(seed);
  auto file = co_await Make(host, "a");
  for (std::string& line : transcript) line = co_await CallAtRandom(host.disk(), random, file);
}

TEST(BothDisks, AnswerRandomCallsAlike) {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    std::vector<std::string> simulated(500);
    std::vector<std::string> live(simulated.size());
    World world({.seed = seed});
    ASSERT_TRUE(world.RunUntilExit(
        world.AddNode("host", [&](Host& host) { return Transcribe(host, seed, simulated); })));
    const TemporaryFolder folder;
    Must(RunLive({.root = folder / ""}, [&](Host& host) { return Transcribe(host, seed, live); }));
    for (size_t call = 0; call < live.size(); ++call) {
      ASSERT_EQ(simulated[call], live[call]) << "call " << call << " of seed " << seed;
    }
  }
}

}  // namespace
}  // namespace hotfire::sim
