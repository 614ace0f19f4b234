// The seam's disk on the files under one folder. Syncs run on other threads. All other calls go to
// the page cache on the host's thread, so none of them can land after its task was cancelled.
#pragma once

#include <string>

#include "hotfire/sim/live/event_loop.h"
#include "hotfire/sim/live/folder.h"
#include "hotfire/sim/runtime/disk.h"

namespace hotfire::sim {

class LiveDisk final : public Disk {
 public:
  LiveDisk(Host& host, EventLoop& loop, Descriptor root)
      : host_(host), loop_(loop), root_(std::move(root)) {}

  Task<StatusOr<std::unique_ptr<File>>> Open(std::string path, OpenMode mode) override;
  Task<Status> Rename(std::string from, std::string to) override;
  Task<Status> Remove(std::string path) override;
  Task<StatusOr<std::vector<std::string>>> List(std::string directory) override;
  Task<Status> SyncDirectory(std::string directory) override;
  Task<StatusOr<DiskUsage>> Usage() override;

 private:
  struct Place {
    Descriptor folder;
    std::string name;
  };

  // Where the file at `path` is. With kCreate, makes way for one if there is none.
  StatusOr<Place> Locate(const std::string& path, Missing missing) const;

  Host& host_;
  EventLoop& loop_;
  Descriptor root_;
};

}  // namespace hotfire::sim
