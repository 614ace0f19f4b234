#include "hotfire/sim/search/board.h"

#include <sys/mman.h>

#include <cerrno>
#include <new>

namespace hotfire::sim::internal {

StatusOr<SharedBoard> MapBoard() {
  void* memory =
      mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot share memory with workers");
  return SharedBoard(new (memory) Board, [](Board* board) { munmap(board, sizeof(Board)); });
}

}  // namespace hotfire::sim::internal
