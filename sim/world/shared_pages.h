// Lets the disks of a world hold equal pages once, as the replicas of a log mostly have.
// It saves only memory: nothing that a file reads depends on what is shared.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace hotfire::sim {

inline constexpr uint64_t kPageSize = 4096;

using PageBytes = std::array<char, kPageSize>;

inline constexpr PageBytes kZeroPage{};

std::shared_ptr<PageBytes> NewPage(const PageBytes& bytes);

class SharedPages {
 public:
  // Points `page` at an equal one that was lately offered for the same `index` in a file, or else
  // remembers it. Whoever changes a page that has other owners must copy it first.
  void Offer(uint64_t index, std::shared_ptr<PageBytes>& page);

 private:
  std::vector<std::weak_ptr<PageBytes>> recent_;  // By a hash. Empty until the first offer.
};

}  // namespace hotfire::sim
