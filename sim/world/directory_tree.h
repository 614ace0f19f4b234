// The names on a simulated disk: those that the cache shows, and those that are durable.
// A directory exists for as long as a file lies under it.
#pragma once

#include <absl/container/btree_map.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/world/inode.h"

namespace hotfire::sim {

class DirectoryTree {
 public:
  using Files = absl::btree_map<std::string, std::shared_ptr<Inode>, std::less<void>>;

  const Files& files() const { return cached_; }
  std::shared_ptr<Inode> Find(std::string_view path) const;
  std::vector<std::string> List(std::string_view directory) const;
  // Whether `path` is a directory, or lies under a file.
  bool Clashes(std::string_view path) const;

  // Creates or renames the file, or with an empty path removes it. Durable at `writeback_at`.
  void Name(const std::shared_ptr<Inode>& inode, const std::string& path, Duration writeback_at);

  // A sync covers the changes up to the count at which it began.
  uint64_t changes() const { return changes_; }
  void Sync(std::string_view directory, uint64_t changes);
  void WriteBack(Duration now);
  void PostponeWriteback(Duration by);

  // Each change that was not durable survives or not, whatever became of the others.
  void LosePower(Random& random, Chance kept);

 private:
  struct Change {
    std::shared_ptr<Inode> inode;
    std::string from;
    std::string to;
    uint64_t number;
    Duration writeback_at;
  };

  void MakeDurable(const Change& change);
  template <typename Predicate>
  void MakeDurableIf(Predicate predicate);

  Files cached_;
  Files durable_;
  std::vector<Change> pending_;  // Oldest first.
  uint64_t changes_ = 0;
};

}  // namespace hotfire::sim
