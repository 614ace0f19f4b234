// A host's disk, with POSIX's promises and no more: bytes and sizes are durable only once their
// file is synced, and names only once their directory is. Every call may suspend, and may fail
// with kDataLoss. Paths are relative, such as "config/topics.json"; "" is the top directory.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/runtime/status.h"
#include "hotfire/sim/runtime/task.h"
#include "hotfire/sim/runtime/time.h"

namespace hotfire::sim {

struct FileInfo {
  uint64_t size = 0;
  WallTime modified;
};

// An open file. It must outlive its calls, as must the memory that they are given.
class File {
 public:
  virtual ~File() = default;

  // Yields the number of bytes read, which is short only at the end of the file.
  virtual Task<StatusOr<size_t>> Read(uint64_t offset, std::span<char> into) = 0;

  // Grows the file as needed. Fails with kResourceExhausted on a full disk. A write that fails
  // may have written some of its bytes.
  virtual Task<Status> Write(uint64_t offset, std::string_view bytes) = 0;

  // Makes durable what was written before the call. After a failure those bytes may still read
  // back, yet a later Sync does not save them unless they are written again.
  virtual Task<Status> Sync() = 0;

  // Added bytes read as zero and take no space.
  virtual Task<Status> Resize(uint64_t size) = 0;

  virtual Task<StatusOr<FileInfo>> Stat() = 0;
};

enum class OpenMode {
  kExisting,  // Fails with kNotFound if there is no such file.
  kCreate,    // Creates the file and its directories if need be, and keeps what it holds.
};

struct DiskUsage {
  uint64_t used = 0;
  uint64_t capacity = 0;
};

class Disk {
 public:
  virtual ~Disk() = default;

  virtual Task<StatusOr<std::unique_ptr<File>>> Open(std::string path, OpenMode mode) = 0;

  // Replaces any file at `to`, atomically.
  virtual Task<Status> Rename(std::string from, std::string to) = 0;
  virtual Task<Status> Remove(std::string path) = 0;

  // The sorted names of the files in `directory`, and of the directories in it that hold any.
  virtual Task<StatusOr<std::vector<std::string>>> List(std::string directory) = 0;

  // Makes durable the creations, renames and removals in `directory`, and the path to it.
  virtual Task<Status> SyncDirectory(std::string directory) = 0;

  virtual Task<StatusOr<DiskUsage>> Usage() = 0;
};

// "config" for "config/topics.json", and "" for "checkpoint".
std::string_view DirectoryOf(std::string_view path);

// Fails with kInvalidArgument for an empty or absolute path, or one with an empty, "." or ".."
// part.
Status CheckPath(std::string_view path);

Task<StatusOr<std::string>> ReadFile(Disk& disk, std::string path);

// After a crash at any point the file holds all of its old contents or all of the new.
Task<Status> ReplaceFile(Disk& disk, std::string path, std::string contents);

}  // namespace hotfire::sim
