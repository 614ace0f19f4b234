// The op topic, whose records list the half messages that have been committed or rolled back.
#pragma once

#include <string>
#include <vector>

#include "hotfire/broker/delay/courier.h"

namespace hotfire::broker {

// The offsets in the half topic's queue that an op names.
std::vector<int64_t> HalvesOf(const Record& op);

class OpLog {
 public:
  explicit OpLog(const Courier& courier);

  // As in Apache, an op that cannot be written is dropped, and its half is checked again.
  sim::Task<> Add(int64_t half_offset);
  // Writes what it has batched.
  sim::Task<> Flush();

 private:
  static constexpr size_t kBatchSize = 4'096;

  sim::Task<> KeepFlushing();
  sim::Task<> Write(std::string body);

  sim::Host& host_;
  const Courier& courier_;
  std::string batch_;
  sim::Signal added_;
  sim::Mutex flushing_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker
