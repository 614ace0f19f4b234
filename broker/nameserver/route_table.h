// What one nameserver knows: which brokers are alive, and which topics they hold.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hotfire/broker/protocol/admin_bodies.h"
#include "hotfire/sim/runtime/time.h"

namespace hotfire::broker {

class RouteTable {
 public:
  struct Member {
    std::string cluster;
    std::string name;
    int64_t id = 0;
    sim::Address address;
    std::string replication_address;
    sim::Address connection;  // The far end of the one that it last registered on.
    sim::WallTime heard;
    DataVersion version;  // Of the topics that it last registered.
  };

  // Topics are taken from a master and, if `slave_gives_topics`, from a group's lowest id. While
  // their version stays the same, only those that are missing are.
  void Register(const Member& member, const TopicTable& table, bool slave_gives_topics);

  // A group's topics go with its last member. Returns how many members went.
  template <typename Gone>
  size_t RemoveIf(Gone gone) {
    size_t removed = 0;
    for (auto at = members_.begin(); at != members_.end();) {
      if (gone(at->second)) {
        Leave(at->second);
        at = members_.erase(at);
        ++removed;
      } else {
        ++at;
      }
    }
    return removed;
  }

  // It returns if a broker registers it again. An empty `cluster` is any.
  void DeleteTopic(std::string_view topic, std::string_view cluster);
  // Lasts until the group's topics next change. Yields how many it has.
  int32_t SetWritable(std::string_view name, bool writable);

  // Null if no broker has this address.
  Member* FindMember(std::string_view address);
  const Member* FindMaster(std::string_view name) const;
  std::optional<Route> RouteOf(std::string_view topic) const;
  // None is any cluster.
  Names TopicsOf(std::optional<std::string_view> cluster) const;
  ByName<BrokerGroup> Groups() const;

 private:
  struct Group {
    BrokerGroup brokers;
    ByName<TopicConfig> topics;
  };

  void Leave(const Member& member);

  absl::btree_map<sim::Address, Member> members_;
  ByName<Group> groups_;
};

}  // namespace hotfire::broker
