// The locks that an orderly consumer holds on masters, which keep other members off its queues.
#pragma once

#include <string>
#include <vector>

#include "hotfire/broker/client/assignment.h"

namespace hotfire::broker {

class HeldLocks {
 public:
  static constexpr sim::Duration kRenewalInterval = std::chrono::seconds(20);
  // Half of the time for which a broker keeps a lock.
  static constexpr sim::Duration kTrust = std::chrono::seconds(30);

  HeldLocks(Client& client, std::string group) : client_(client), group_(std::move(group)) {}

  // Takes or renews them, and notes each answer in its assignment. True if all were granted.
  sim::Task<bool> Lock(std::vector<AssignmentPtr> assignments);
  // One-way, so a lock may be left to expire.
  void Unlock(const Assignment& assignment);

 private:
  Client& client_;
  std::string group_;
};

}  // namespace hotfire::broker
