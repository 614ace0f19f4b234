// What a worker writes to its pipe: whatever a run prints, then that run's result in a marked
// frame. With both in one stream, a dying run's last words are never taken for another's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hotfire/sim/search/seed_run.h"

namespace hotfire::sim::internal {

std::string EncodeResult(const SeedResult& result);

class ResultReader {
 public:
  static constexpr size_t kMostOutputKept = 16 << 10;

  void Append(std::string_view bytes);
  // The next result whose frame is complete.
  std::optional<SeedResult> Next();
  // What was printed after the last result. To be called once Next has no more.
  std::string Unclaimed() const;

 private:
  std::string bytes_;
  size_t taken_ = 0;
};

}  // namespace hotfire::sim::internal
