// Which messages a group is owed, by the filters of its members.
#pragma once

#include "hotfire/model/observed/evidence.h"

namespace hotfire::model::observed {

class Subscriptions {
 public:
  enum class Claim : uint8_t {
    kNone,
    kDisputed,  // One filter of the group takes the message, and another does not.
    kOwed,
  };

  explicit Subscriptions(const Evidence& evidence);

  // As of the step `at`, at which `client` passed the message. Zero stands for any member.
  Claim ClaimOf(Name group, Name client, Step send, Step at);
  // Whether each filter that the group has ever had for the topic leaves the message out.
  bool Excludes(Name group, const Event& send);

 private:
  struct Topic {
    absl::btree_map<Name, std::vector<Step>> members;  // The subscriptions of each.
    absl::flat_hash_set<Name> filters;
    absl::flat_hash_map<Name, Claim> by_tag;
    Step starts = kNone;  // Nothing that was sent before is owed.
    bool has_sql = false;
  };

  bool Takes(Name filter, Name tag) const;
  Claim ClaimOfAll(Topic& topic, Name tag) const;

  const Evidence& evidence_;
  absl::flat_hash_map<std::pair<Name, Name>, Topic> topics_;    // By group and topic.
  absl::flat_hash_map<std::pair<Name, Name>, Step> last_seen_;  // By group and client.
};

}  // namespace hotfire::model::observed
