// Collects anomalies into a Verdict, and words them.
#pragma once

#include <algorithm>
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

class Findings {
 public:
  explicit Findings(std::span<const Invariant> required) : required_(required) {}

  // `describe` yields what happened, and is called only for an invariant's first violation.
  template <typename Describe>
  void Add(Invariant invariant, const Reason& reason, Describe describe) {
    if (Violation* first = Count(invariant, reason)) first->what = describe();
  }

  Counts& counts() { return verdict_.counts; }
  Verdict Take() { return std::move(verdict_); }

 private:
  Violation* Count(Invariant invariant, const Reason& reason);

  std::span<const Invariant> required_;
  Verdict verdict_;
};

// "20.35s", to the millisecond.
std::string Time(Duration time);
// "message 17 from shop-0"
std::string NameOfMessage(const History& history, MessageId message);
// "orders/2 on broker-a"
std::string NameOfQueue(const History& history, QueueId queue);

}  // namespace hotfire::model
