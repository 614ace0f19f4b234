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

// What an anomaly is about, as far as it is known.
struct Subject {
  MessageId message = kNone;
  QueueId queue = kNone;
  uint32_t group = kNone;
  Duration at = kForever;
};

class Findings {
 public:
  Findings(const History& history, std::span<const Invariant> required)
      : history_(history), required_(required) {}

  // `describe` yields what happened, and is called only for an invariant's first violation.
  template <typename Describe>
  void Add(Invariant invariant, Subject subject, const Reason& reason, Describe describe) {
    if (Violation* first = Count(invariant, subject, reason)) first->what = describe();
  }

  Counts& counts() { return verdict_.counts; }
  Verdict Take() { return std::move(verdict_); }

 private:
  Violation* Count(Invariant invariant, Subject subject, const Reason& reason);

  const History& history_;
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
