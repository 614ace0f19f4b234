// Collects anomalies into a Verdict, and words them.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "hotfire/model/history.h"
#include "hotfire/model/verdict.h"

namespace hotfire::model {

// What lies behind an anomaly. It is an excuse only if a fact and a bound both hold.
struct Reason {
  std::optional<Excuse> excuse;
  std::string text = "no fault explains it";
};

// One breach of an invariant, excused or not.
struct Anomaly {
  Invariant invariant;
  Subject subject;
  Reason reason;
  std::string what;
  bool is_violation = false;
};

// Hears of every anomaly, for a report of the run.
using Witness = std::function<void(Anomaly)>;

class Findings {
 public:
  explicit Findings(std::span<const Invariant> required, Witness witness = {})
      : required_(required), witness_(std::move(witness)) {}

  // `describe` yields what happened, and is called only for a witness or for an invariant's first
  // violation.
  template <typename Describe>
  void Add(Invariant invariant, Subject subject, const Reason& reason, Describe describe) {
    if (Violation* first = Count(invariant, subject, reason)) first->what = describe();
    if (witness_) witness_({invariant, subject, reason, describe(), !IsExcused(invariant, reason)});
  }

  Counts& counts() { return verdict_.counts; }
  Verdict Take() { return std::move(verdict_); }

 private:
  bool IsExcused(Invariant invariant, const Reason& reason) const {
    return reason.excuse && std::ranges::count(required_, invariant) == 0;
  }
  Violation* Count(Invariant invariant, Subject subject, const Reason& reason);

  std::span<const Invariant> required_;
  Witness witness_;
  Verdict verdict_;
};

// "20.35s", to the millisecond.
std::string Time(Duration time);
// "message 17 from shop-0"
std::string NameOfMessage(const History& history, MessageId message);
// "orders/2 on broker-a"
std::string NameOfQueue(const History& history, QueueId queue);

}  // namespace hotfire::model
