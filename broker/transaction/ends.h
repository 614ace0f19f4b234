// Commits and rolls back half messages, as producers ask.
#pragma once

#include "hotfire/broker/remoting/peer.h"
#include "hotfire/broker/transaction/op_log.h"

namespace hotfire::broker {

// The transaction bits of a record's sys_flag.
inline constexpr int32_t kTransactionBits = 12;

// How long after its birth a half message asks not to be checked, if it does.
std::optional<int64_t> ImmunityMillis(const Record& half);
// How long ago the producer's clock says that it was born.
int64_t AgeMillis(const Record& half, int64_t now);

class TransactionEnds {
 public:
  explicit TransactionEnds(const Courier& courier)
      : host_(courier.host()), courier_(courier), ops_(courier), tasks_(host_) {}

  void OnEnd(const PeerPtr& peer, Frame request);
  // Finishes the ends that have begun, and writes their ops. It refuses more until Resume.
  sim::Task<> Stop();
  void Resume() { stopped_ = false; }

 private:
  bool IsTooLate(const EndTransactionHeader& header, const Record& half) const;
  sim::Task<> End(PeerPtr peer, Frame request, EndTransactionHeader header);
  sim::Task<sim::Status> Commit(const Record& half);

  sim::Host& host_;
  const Courier& courier_;
  OpLog ops_;
  bool stopped_ = false;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
