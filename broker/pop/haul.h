// What one pop has taken from the queues so far, in the form of its reply.
#pragma once

#include "hotfire/broker/filter/filter.h"
#include "hotfire/broker/pop/lanes.h"

namespace hotfire::broker {

class Haul {
 public:
  // Messages of one lane that await their checkpoint.
  struct Claim {
    Lane* lane = nullptr;
    uint64_t step = 0;
    Popped popped;
  };

  // The arguments must outlive it.
  Haul(const Courier& courier, std::string_view broker, const PopHeader& header,
       const Filter& filter, Lease lease)
      : courier_(courier), broker_(broker), header_(header), filter_(filter), lease_(lease) {}

  // Takes what there is room for, unless another pop is reading the lane or has it blocked.
  sim::Task<> TakeFrom(Lane& lane, Audience& audience);

  bool empty() const { return count_ == 0; }
  // The last read that failed.
  const sim::Status& failure() const { return failure_; }
  // When the first of the blocked lanes comes free, by the wall clock.
  std::optional<int64_t> unblocked_at() const { return unblocked_at_; }
  std::vector<Claim>& claims() { return claims_; }

  PopReply reply() const { return {lease_, rest_, starts_, offsets_, counts_}; }
  std::string_view records() const { return records_.view(); }

 private:
  bool IsBlocked(Lane& lane, int64_t start);
  bool IsCrowded(Lane& lane);
  // Yields the offset after the last entry that it passed.
  sim::Task<int64_t> Read(const Lane& lane, Popped& popped);
  bool Add(const Lane& lane, const Popped& popped, int64_t offset, std::string_view bytes);
  void List(const Lane& lane, const Popped& popped);
  void ListCounts(const Lane& lane, const OrderedBatch& batch);

  const Courier& courier_;
  std::string_view broker_;
  const PopHeader& header_;
  const Filter& filter_;
  Lease lease_;
  int32_t count_ = 0;
  int64_t rest_ = 0;
  sim::Status failure_;
  std::optional<int64_t> unblocked_at_;
  std::vector<Claim> claims_;
  sim::Buffer records_;
  std::string starts_;
  std::string offsets_;
  std::string counts_;
};

}  // namespace hotfire::broker
