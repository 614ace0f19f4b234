// Directories by descriptor. Paths are walked one name at a time and no symbolic link is followed,
// which is what keeps them under the root.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hotfire/sim/runtime/status.h"

namespace hotfire::sim {

// Owns a file descriptor, or the -1 of a call that failed.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  bool valid() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

// The seam's status for an errno.
Status DiskError(int error, std::string_view path);

// Opens the folder, which it first makes if need be, and locks it against other hosts.
StatusOr<Descriptor> ClaimRoot(const std::string& path);

// Makes the file `name` in `folder`, which is at `path`, and holds a record lock on all of it. That
// excludes fcntl's and lockf's locks, and so Java's.
StatusOr<Descriptor> LockFile(const Descriptor& folder, const std::string& path,
                              const std::string& name);

enum class Missing { kStop, kCreate };

struct Trail {
  std::vector<Descriptor> folders;  // The root, then each folder that was reached.
  bool complete = false;            // False if a name was missing, or was a file's.
};

// Opens each folder on the way to `directory`.
StatusOr<Trail> Walk(const Descriptor& root, std::string_view directory, Missing missing);

// The sorted names of the files in `folder`, and of the folders in it that hold any.
StatusOr<std::vector<std::string>> ListFolder(const Descriptor& folder);

// Removes a tree that is nothing but folders. False if there is anything else in it.
bool RemoveIfHollow(const Descriptor& parent, const std::string& name);

}  // namespace hotfire::sim
