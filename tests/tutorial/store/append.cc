#include "store.h"

Task<Status> Append(File& log, uint64_t offset, std::string record) {
  co_return co_await log.Write(offset, record);
}
