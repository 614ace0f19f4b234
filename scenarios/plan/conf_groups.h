// Conf files, and the broker groups that they make.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "hotfire/broker/config/conf_file.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::scenarios {

// "4.9" or "5", or a release of either such as "5.3.1" or "5.x".
std::optional<broker::Version> ParseVersion(std::string_view text);

struct Conf {
  std::string path;  // Fit for a message.
  broker::ConfFile file;
};

// Each failure here is kInvalidArgument, with a message that begins with a file's path.
sim::StatusOr<Conf> LoadConf(const std::string& path, broker::Version version,
                             broker::KeyFinder find = broker::FindConfKey);

struct ConfGroup {
  // Whether the files give only slaves, and no controller that would elect one.
  bool lacks_master() const {
    return members[0]->file.is_slave && !members[0]->file.has_controller;
  }

  std::string name;                  // Its brokerName, if that is fit to name a node.
  std::vector<const Conf*> members;  // In the order of their ids.
};

// By brokerName. Fails for a broker that Apache would not start, and for two with one id.
sim::StatusOr<std::vector<ConfGroup>> GroupConfs(std::span<const Conf> confs);

}  // namespace hotfire::scenarios
