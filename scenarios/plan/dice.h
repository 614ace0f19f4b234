// The draws that `chaos` and `vary` share.
#pragma once

#include <chrono>
#include <initializer_list>
#include <utility>
#include <vector>

#include "hotfire/sim/runtime/random.h"

namespace hotfire::scenarios {

// Picking a span and then a time in it reaches every scale, and favours those that are listed.
struct TimeSpan {
  std::chrono::milliseconds least;
  std::chrono::milliseconds most;
};

class Dice : public sim::Random {
 public:
  explicit Dice(sim::Random stream) : Random(stream) {}

  bool OneIn(uint32_t count) { return Below(count) == 0; }
  bool Percent(uint32_t percent) { return Below(100) < percent; }

  template <typename Value>
  Value OneOf(std::initializer_list<Value> values) {
    return values.begin()[Below(values.size())];
  }

  template <typename Spans>
  sim::Duration TimeIn(const Spans& spans) {
    const TimeSpan span = Pick(spans);
    return std::chrono::milliseconds(Between(span.least.count(), span.most.count()));
  }

  // A whole number of milliseconds.
  sim::Duration TimeBetween(sim::Duration from, sim::Duration to) {
    return std::chrono::floor<std::chrono::milliseconds>(Between(from, to));
  }

  // std::shuffle differs between standard libraries.
  template <typename Element>
  void Shuffle(std::vector<Element>& elements) {
    for (size_t left = elements.size(); left > 1; --left) {
      std::swap(elements[left - 1], elements[Below(left)]);
    }
  }
};

}  // namespace hotfire::scenarios
