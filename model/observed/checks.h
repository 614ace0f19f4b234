// The checks of an observed history, and what they share.
#pragma once

#include "hotfire/model/observed/causes.h"
#include "hotfire/model/observed/subscriptions.h"
#include "hotfire/model/observed/wording.h"

namespace hotfire::model::observed {

// What one reader did with one message.
struct Receipt {
  uint32_t deliveries = 0;
  uint32_t copies = 0;      // Distinct ones that it was given, retries apart.
  uint32_t retries = 0;     // Likewise, of retries.
  uint32_t results = 0;     // Its `consumed` events.
  uint32_t successes = 0;   // Less those that it then sent back.
  uint32_t hand_backs = 0;  // Send-backs and failures.
  uint32_t acks = 0;
  uint32_t acked_in_time = 0;  // The deliveries so far, when an ack last left none open.
  int32_t max_retries = -1;
  Step first = kNone;  // These are deliveries.
  Step previous = kNone;
  Step latest = kNone;
  Step repeats = kNone;  // The earlier delivery of the copy that the latest held, if it had one.
  bool sent_back = false;
  bool dead = false;
  bool settled = false;  // It has been reported as lost, or is not owed.
};

struct Trial {
  Trial(const History& history, std::span<const Invariant> required)
      : evidence(history), causes(evidence), filters(evidence), findings(required) {}

  // As Findings::Add, for an anomaly that shows at `step`.
  template <typename Describe>
  void Report(Invariant invariant, Name id, Step step, const Reason& reason, Describe describe) {
    findings.Add(invariant, {}, reason, [&] {
      slices[static_cast<size_t>(invariant)] = SliceOf(evidence, id, step);
      return describe();
    });
  }

  Receipt& ReceiptOf(uint32_t reader, Name id) { return receipts[{reader, id}]; }

  const Evidence evidence;
  const Causes causes;
  Subscriptions filters;
  Findings findings;
  std::array<std::vector<std::string>, kInvariants.size()> slices;

  absl::flat_hash_map<std::pair<uint32_t, Name>, Receipt> receipts;  // By reader and id.
  // Each acknowledged send whose offset came to name another message, or to lie beyond the queue's
  // end, and where that showed.
  std::vector<std::pair<Step, Step>> displaced;
  // The commits that brokers took, by reader and queue.
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, std::vector<Step>> commits;
  // Why a broker's answer to a query was below the group's commit, by the answer's step.
  absl::flat_hash_map<Step, Reason> rewinds;
};

// Each uses what those before it leave in the Trial.
void CheckOffsets(Trial& trial);     // stable-offsets, dense-offsets
void CheckEnds(Trial& trial);        // Only adds to `displaced`.
void CheckDeliveries(Trial& trial);  // no-phantoms, transaction-isolation, not-early
void CheckCommits(Trial& trial);     // monotonic-commits
void CheckReceipts(Trial& trial);    // no-duplicates, bounded-retries, order
void CheckLoss(Trial& trial);        // no-loss, safe-commits, transactions-resolve

// Why the reader was given the message again, at the latest delivery in `receipt`.
Reason WhyRepeated(const Trial& trial, const Receipt& receipt);

// Takes each message's first success at an orderly reader.
class OrderCheck {
 public:
  explicit OrderCheck(Trial& trial) : trial_(trial) {}

  void Add(Step success, const Receipt& receipt);

 private:
  Reason WhyOvertaken(Step success, Step delivery, Step overtaker) const;

  Trial& trial_;
  // By reader, topic, and key or queue: the success of the message that was sent last.
  absl::flat_hash_map<std::tuple<uint32_t, Name, Name, uint32_t>, Step> newest_;
};

}  // namespace hotfire::model::observed
