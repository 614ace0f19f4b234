// Delivers the messages that wait in SCHEDULE_TOPIC_XXXX, which has a queue for each delay level.
#pragma once

#include "hotfire/broker/delay/courier.h"
#include "hotfire/broker/protocol/config_file.h"

namespace hotfire::broker {

class DelayLevels {
 public:
  DelayLevels(const Courier& courier, ConfigFile<DelayOffsets>& offsets)
      : host_(courier.host()),
        courier_(courier),
        offsets_(offsets),
        delivering_(host_),
        tasks_(host_) {}

  // To be awaited before the broker takes any message.
  sim::Task<sim::Status> Start();
  // Afterwards the offsets account for every delivery.
  sim::Task<> Stop();

 private:
  int64_t OffsetOf(int32_t level) const;
  sim::Task<> KeepDelivering(int32_t level, ConsumeQueue& queue);
  sim::Task<sim::Status> DeliverNext(int32_t level, const ConsumeQueue& queue);

  sim::Host& host_;
  const Courier& courier_;
  ConfigFile<DelayOffsets>& offsets_;
  sim::Mutex delivering_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
