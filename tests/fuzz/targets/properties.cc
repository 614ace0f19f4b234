// A broker.conf, which is a Java properties file, as either version reads it.
#include "hotfire/broker/config/conf_file.h"
#include "hotfire/broker/config/settings.h"
#include "hotfire/tests/fuzz/target.h"

namespace hotfire::fuzz {

void Try(std::string_view input) {
  for (const broker::Version version : {broker::Version::k4_9, broker::Version::k5}) {
    const sim::StatusOr<broker::ConfFile> conf = ReadConfFile(input, version);
    if (!conf.ok()) {
      HOTFIRE_ASSERT(absl::IsInvalidArgument(conf.status()));
      continue;
    }
    broker::BrokerSettings settings = broker::BrokerSettings::DefaultsOf(version);
    for (const auto& [key, value] : conf->settings) HOTFIRE_ASSERT(settings.Set(key, value).ok());
    settings.DiskMarks();
  }
}

}  // namespace hotfire::fuzz
