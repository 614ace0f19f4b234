#include "hotfire/sim/world/shared_pages.h"

#include <string_view>

#include "hotfire/sim/runtime/pool.h"
#include "hotfire/sim/world/trace.h"

namespace hotfire::sim {
namespace {

constexpr size_t kRemembered = 16384;  // A replica that lags by about as many keeps its own.
constexpr size_t kHashedBytes = 64;

}  // namespace

// Apart from its counts, so that a page which is only remembered takes no memory.
std::shared_ptr<PageBytes> NewPage(const PageBytes& bytes) {
  const auto free = [](PageBytes* page) { Pool::Free(page, kPageSize); };
  return {new (Pool::Allocate(kPageSize)) PageBytes(bytes), free, PoolAllocator<PageBytes>()};
}

void SharedPages::Offer(uint64_t index, std::shared_ptr<PageBytes>& page) {
  recent_.resize(kRemembered);
  const std::string_view end(&(*page)[kPageSize - kHashedBytes], kHashedBytes);
  std::weak_ptr<PageBytes>& slot = recent_[HashBytes(end, index) % kRemembered];
  if (std::shared_ptr<PageBytes> known = slot.lock(); known != nullptr && *known == *page) {
    page = std::move(known);
  } else {
    slot = page;
  }
}

}  // namespace hotfire::sim
