#include "hotfire/sim/world/directory_tree.h"

#include <algorithm>

#include "hotfire/sim/runtime/disk.h"

namespace hotfire::sim {
namespace {

// Moves `inode` to `path` in `files`, where each inode keeps its path in the member `name`.
void Move(DirectoryTree::Files& files, std::string Inode::* name,
          const std::shared_ptr<Inode>& inode, const std::string& path) {
  files.erase((*inode).*name);
  (*inode).*name = path;
  if (path.empty()) return;
  std::shared_ptr<Inode>& entry = files[path];
  if (entry) ((*entry).*name).clear();
  entry = inode;
}

bool LiesUnder(std::string_view path, std::string_view directory) {
  return path.size() > directory.size() && path[directory.size()] == '/' &&
         path.starts_with(directory);
}

}  // namespace

std::shared_ptr<Inode> DirectoryTree::Find(std::string_view path) const {
  const auto found = cached_.find(path);
  return found == cached_.end() ? nullptr : found->second;
}

std::vector<std::string> DirectoryTree::List(std::string_view directory) const {
  const std::string prefix = directory.empty() ? "" : std::string(directory) + "/";
  std::vector<std::string> names;
  for (auto at = cached_.lower_bound(prefix); at != cached_.end(); ++at) {
    if (!at->first.starts_with(prefix)) break;
    const std::string_view rest = std::string_view(at->first).substr(prefix.size());
    const std::string_view name = rest.substr(0, rest.find('/'));
    if (names.empty() || names.back() != name) names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

bool DirectoryTree::Clashes(std::string_view path) const {
  const std::string as_directory = std::string(path) + "/";
  const auto below = cached_.lower_bound(as_directory);
  if (below != cached_.end() && below->first.starts_with(as_directory)) return true;
  for (path = DirectoryOf(path); !path.empty(); path = DirectoryOf(path)) {
    if (cached_.contains(path)) return true;
  }
  return false;
}

void DirectoryTree::Name(const std::shared_ptr<Inode>& inode, const std::string& path,
                         Duration writeback_at) {
  // No power loss may bring back a file whose name a directory has taken, or the other way round.
  const bool reuses_name = std::ranges::any_of(pending_, [&](const Change& change) {
    return LiesUnder(path, change.from) || LiesUnder(change.from, path);
  });
  if (reuses_name) WriteBack(Duration::max());
  // Writeback takes changes in order, so one that follows others goes no later than they do.
  if (!pending_.empty()) writeback_at = pending_.front().writeback_at;
  pending_.push_back({inode, inode->path, path, ++changes_, writeback_at});
  Move(cached_, &Inode::path, inode, path);
}

void DirectoryTree::MakeDurable(const Change& change) {
  if (change.number < change.inode->last_durable_entry) return;
  change.inode->last_durable_entry = change.number;
  Move(durable_, &Inode::durable_path, change.inode, change.to);
}

template <typename Predicate>
void DirectoryTree::MakeDurableIf(Predicate predicate) {
  std::vector<Change> rest;
  for (Change& change : pending_) {
    if (predicate(change)) {
      MakeDurable(change);
    } else {
      rest.push_back(std::move(change));
    }
  }
  pending_ = std::move(rest);
}

void DirectoryTree::Sync(std::string_view directory, uint64_t changes) {
  const auto inside = [&](const std::string& path) {
    return !path.empty() && DirectoryOf(path) == directory;
  };
  // A rename between directories takes all earlier changes along, as a journal commit would.
  uint64_t all_up_to = 0;
  for (const Change& change : pending_) {
    const bool renames = !change.from.empty() && !change.to.empty();
    if (change.number <= changes && renames && inside(change.from) != inside(change.to)) {
      all_up_to = change.number;
    }
  }
  MakeDurableIf([&](const Change& change) {
    return change.number <= all_up_to ||
           (change.number <= changes && (inside(change.from) || inside(change.to)));
  });
}

void DirectoryTree::WriteBack(Duration now) {
  if (pending_.empty() || pending_.front().writeback_at > now) return;
  MakeDurableIf([](const Change& /*change*/) { return true; });
}

void DirectoryTree::PostponeWriteback(Duration by) {
  for (Change& change : pending_) change.writeback_at += by;
}

void DirectoryTree::LosePower(Random& random, Chance kept) {
  MakeDurableIf([&](const Change& /*change*/) { return random.Happens(kept); });
  pending_.clear();
  for (const auto& [path, inode] : cached_) inode->path.clear();
  cached_ = durable_;
  for (const auto& [path, inode] : cached_) inode->path = path;
}

}  // namespace hotfire::sim
