// The calendar and the disk, each beside a model that is too simple to be wrong.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "hotfire/tests/sim/world/harness.h"

namespace hotfire::sim {
namespace {

// A kind of operation and two operands, each reduced to its range where it is used.
using Step = std::tuple<uint8_t, uint64_t, uint64_t>;

std::vector<Step> DrawSteps() {
  const auto step = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<Step>());
  return *rc::gen::scale(2, rc::gen::container<std::vector<Step>>(step));
}

class CalendarAndModel {
 public:
  void Cancel(size_t index) {
    wakeups_[index % wakeups_.size()].Cancel();
    std::erase_if(model_, [&](auto entry) { return entry.second == index % wakeups_.size(); });
  }

  void Add(size_t index, int64_t after, uint32_t rank) {
    Cancel(index);
    Wakeup& wakeup = wakeups_[index % wakeups_.size()];
    wakeup.due = Later(after);
    wakeup.rank = rank;
    calendar_->Add(wakeup);
    model_.emplace(std::pair(wakeup.due, rank), index % wakeups_.size());
  }

  bool Take(int64_t within) {
    const int64_t limit = Later(within);
    const Wakeup* taken = calendar_->Take(limit);
    if (model_.empty() || model_.begin()->first.first > limit) {
      RC_ASSERT(taken == nullptr);
      calendar_->SkipTo(limit);
      return false;
    }
    RC_ASSERT(taken == &wakeups_[model_.begin()->second]);
    RC_ASSERT(calendar_->now() == taken->due && !taken->pending());
    model_.erase(model_.begin());
    return true;
  }

 private:
  int64_t Later(int64_t after) const { return std::min(calendar_->now() + after, Calendar::kEnd); }

  std::array<Wakeup, 32> wakeups_;
  std::unique_ptr<Calendar> calendar_ = std::make_unique<Calendar>();
  std::multimap<std::pair<int64_t, uint32_t>, size_t> model_;
};

RC_GTEST_PROP(Calendar, GivesWakeupsByTimeThenRankThenAge, ()) {
  CalendarAndModel both;
  // Each run mixes three magnitudes of time, so that ties and crowded slots are common.
  const auto widths = *rc::gen::container<std::array<int, 3>>(rc::gen::inRange(0, 61));
  for (const auto& [kind, first, second] : DrawSteps()) {
    const auto span = static_cast<int64_t>(second >> 4 >> (60 - widths[first / 32 % 3]));
    if (kind % 8 < 5) both.Add(first, span, first / 96 % 4 * 21);
    if (kind % 8 == 5) both.Cancel(first);
    if (kind % 8 > 5) both.Take(span);
  }
  while (both.Take(Calendar::kEnd)) {
  }
}

// A file as two strings.
struct FileModel {
  // What a power loss left in the sector is the front of its new bytes and the rest of its old.
  void CheckSector(std::string_view left, size_t begin) const {
    const auto at = [](const std::string& bytes, size_t offset) {
      return offset < bytes.size() ? bytes[offset] : '\0';
    };
    const size_t end = std::min<size_t>(begin + kSectorSize, left.size());
    while (begin < end && left[begin] == at(cached, begin)) ++begin;
    while (begin < end && left[begin] == at(durable, begin)) ++begin;
    RC_ASSERT(begin == end);
  }

  void LosePower(const std::string& left, const std::vector<DiskDamage>& damage) {
    RC_ASSERT(left.size() == cached.size() || left.size() == durable.size());
    for (size_t begin = 0; begin < left.size(); begin += kSectorSize) CheckSector(left, begin);
    const auto differs = [&](size_t offset) {
      return offset >= std::min(left.size(), cached.size()) || left[offset] != cached[offset];
    };
    std::vector<bool> reported(std::max(left.size(), cached.size()));
    for (const auto& [path, range, flipped] : damage) {
      RC_ASSERT(differs(range.begin));
      for (size_t offset = range.begin; offset < range.end; ++offset) reported.at(offset) = true;
    }
    size_t offset = 0;
    while (offset < reported.size() && (reported[offset] || !differs(offset))) ++offset;
    RC_ASSERT(offset == reported.size());
    cached = durable = left;
  }

  std::string cached;
  std::string durable;
};

RC_GTEST_PROP(Disk, KeepsAFileAsItsModelDoes, (uint64_t seed)) {
  Machine machine({.seed = seed});
  machine.disk.Install("f", "");
  FileModel model;
  for (const auto& [kind, first, second] : DrawSteps()) {
    auto file = machine.Await(machine.disk.Open("f", OpenMode::kExisting)).value();
    const size_t offset = first % (5 * kPageSize) / (kind < 128 ? 1 : 256) * (kind < 128 ? 1 : 256);
    const std::string bytes(1 + second % 5'000, static_cast<char>(second >> 32));
    if (kind % 10 < 5) {
      RC_ASSERT(machine.Await(file->Write(offset, bytes)).ok());
      model.cached.resize(std::max(model.cached.size(), offset + bytes.size()));
      model.cached.replace(offset, bytes.size(), bytes);
    } else if (kind % 10 < 7) {
      RC_ASSERT(machine.Await(file->Resize(offset)).ok());
      model.cached.resize(offset);
    } else if (kind % 10 == 7) {
      RC_ASSERT(machine.Await(file->Sync()).ok());
      model.durable = model.cached;
    } else if (kind % 10 == 8) {
      machine.world.RunFor(30s);
      model.durable = model.cached;
    } else {
      const std::vector<DiskDamage> damage = machine.node.PowerLoss();
      machine.node.Start();
      model.LosePower(machine.Await(ReadFile(machine.disk, "f")).value(), damage);
    }
    RC_ASSERT(machine.Await(ReadFile(machine.disk, "f")).value() == model.cached);
    RC_ASSERT(machine.disk.usage().used < model.cached.size() + kPageSize);
  }
}

// Each file holds a text of its own, and "" stands for no file.
struct NamesModel {
  void Set(const std::string& path, const std::string& text) {
    cached[path] = text;
    possible[path].insert(text);
  }
  void Sync(std::string_view directory) {
    for (const auto& [path, text] : cached) {
      if (DirectoryOf(path) == directory) possible[path] = {text};
    }
  }

  std::map<std::string, std::string> cached;
  std::map<std::string, std::set<std::string>> possible;  // After a power loss.
};

Task<> Create(Disk& disk, std::string path, std::string text) {
  const auto file = (co_await disk.Open(std::move(path), OpenMode::kCreate)).value();
  EXPECT_TRUE((co_await file->Write(0, text)).ok());
  EXPECT_TRUE((co_await file->Sync()).ok());
}

RC_GTEST_PROP(Disk, KeepsNamesAsItsModelDoes, (uint64_t seed)) {
  const std::array<std::string, 5> paths = {"a", "b", "c", "d/a", "d/b"};
  Machine machine({.seed = seed});
  VirtualDisk& disk = machine.disk;
  NamesModel model;
  for (const std::string& path : paths) model.Set(path, "");
  int created = 0;
  for (const auto& [kind, first, second] : DrawSteps()) {
    const std::string& path = paths[first % paths.size()];
    const std::string& other = paths[second % paths.size()];
    const std::string text = model.cached[path];
    if (kind % 8 < 3 && text.empty()) {
      model.Set(path, std::to_string(++created));
      machine.Await(Create(disk, path, model.cached[path]));
    } else if (kind % 8 < 5) {
      RC_ASSERT(machine.Await(disk.Rename(path, other)).ok() == !text.empty());
      if (!text.empty() && path != other) model.Set(path, "");
      if (!text.empty()) model.Set(other, text);
    } else if (kind % 8 == 5) {
      RC_ASSERT(machine.Await(disk.Remove(path)).ok() == !text.empty());
      model.Set(path, "");
    } else if (kind % 8 == 6) {
      RC_ASSERT(machine.Await(disk.SyncDirectory(std::string(DirectoryOf(path)))).ok());
      model.Sync(DirectoryOf(path));
    } else {
      machine.node.PowerLoss();
      machine.node.Start();
      std::set<std::string> texts;
      for (const std::string& each : paths) {
        const std::string left = model.cached[each] = disk.Peek(each);
        RC_ASSERT(std::exchange(model.possible[each], {left}).contains(left));
        RC_ASSERT(left.empty() || texts.insert(left).second);
      }
    }
    for (const std::string& each : paths) RC_ASSERT(disk.Peek(each) == model.cached[each]);
    RC_ASSERT(disk.usage().used == disk.Paths().size() * kPageSize);
  }
}

}  // namespace
}  // namespace hotfire::sim
