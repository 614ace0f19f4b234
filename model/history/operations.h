// What the operator did, and was told.
#pragma once

#include <string>
#include <vector>

#include "hotfire/model/history/cluster.h"

namespace hotfire::model {

struct Resize {
  Duration at{0};
  uint32_t topic = 0;
  int32_t queues = 0;
};

struct Reset {
  Duration at{0};
  uint32_t group = 0;
  Duration to{0};
};

// An operator asked a master about one of its records.
struct Lookup {
  enum class By : uint8_t { kId, kKey, kTime };

  By by = By::kId;
  size_t append = 0;
  Duration at{0};
  // The log offsets of the records in the answer that are that message. By time, the queue offset.
  std::vector<int64_t> found;
  NodeId master = 0;
};

// The latest that a nameserver said of a topic.
struct Sighting {
  NodeId nameserver = 0;
  uint32_t topic = 0;
  std::vector<uint32_t> shards;  // Those that it names with the topic, and with their real master.
  bool on_demand = false;        // The topic is auto-created, so no shard need have it.
  std::vector<int32_t> queues;   // How many it lists for each shard.
};

// A server's answer to an errand was not the one that its request must have.
struct WrongAnswer {
  Duration at{0};
  std::string what;
};

// A nameserver answered a broker that registered or unregistered.
struct Registration {
  NodeId nameserver = 0;
  uint32_t shard = 0;
  NodeId broker = 0;
  std::optional<int64_t> epoch;  // That it claimed, if it was accepted as master.
  Duration from{0};
  Duration to{0};  // Of the next on the same connection, which was therefore open until then.
};

// A nameserver sent a client a topic's route.
struct Direction {
  Duration at{0};
  NodeId nameserver = 0;
  uint32_t topic = 0;
  std::vector<NodeId> masters;  // By shard. kNone unless it names both the topic and a master.
};

}  // namespace hotfire::model
