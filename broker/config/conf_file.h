// A broker.conf file as Apache RocketMQ reads it, which is often not as its author meant.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hotfire/broker/config/conf_keys.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::broker {

enum class ConfStatus : uint8_t {
  kApplied,
  kMisread,      // Apache takes it otherwise than written.
  kIgnored,      // Apache has no such key.
  kIrrelevant,   // It has no bearing on delivery.
  kUnsupported,  // It has, and this broker cannot do as Apache does.
};

struct ConfLine {
  int line = 0;
  std::string key;
  std::string written;
  // Empty if the key is ignored, or has no bearing and keeps its default.
  std::string effective;
  ConfStatus status = ConfStatus::kApplied;
  std::string reason;  // Why it is misread or unsupported. It holds none of the file's text.
  // The line is unsupported, and a run without it would say little about this broker.
  bool prevents_run = false;
  bool is_placeholder = false;  // It is a template's, and has yet to be rendered.
};

struct ConfFile {
  // What Apache takes for the key, if a line has it.
  std::optional<std::string> Effective(std::string_view key) const;

  std::vector<ConfLine> lines;  // All but comments and blank ones.
  std::string broker_name;      // If it is empty, Apache takes the host's name.
  int64_t broker_id = 0;
  bool is_slave = false;
  bool has_controller = false;
  // Each is accepted by BrokerSettings::Set, and they give the broker that Apache would run.
  std::vector<std::pair<std::string, std::string>> settings;
};

// A nameserver's and a controller's files have other keys, but the same rules.
using KeyFinder = std::optional<ConfKey> (*)(std::string_view name, Version version);

// A value as a person reads it: less any comment behind it, and the blanks around it.
std::string_view AsMeant(std::string_view value, ConfType type);

// Fails with kInvalidArgument and "LINE: cause" if Apache can read nothing of the text.
sim::StatusOr<ConfFile> ReadConfFile(std::string_view text, Version version,
                                     KeyFinder find = FindConfKey);

}  // namespace hotfire::broker
