// Structured log records: an event's name and its fields, stamped by the host.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::sim {

struct LogField {
  std::string_view key;
  std::string value;
};

// Its views last as long as the call of the sink.
struct LogRecord {
  Duration at;  // Since the world, or the live process, began.
  std::string_view node;
  std::string_view event;
  std::vector<LogField> fields;
};

using LogSink = std::function<void(const LogRecord&)>;

// One line: `   12.000350 broker-a-0 recovered end=4096`.
std::string ToString(const LogRecord& record);

}  // namespace hotfire::sim
