#include "store.h"

Task<Status> Append(File& log, uint64_t offset, std::string record) {
  HOTFIRE_CO_TRY(co_await log.Write(offset, record));
  co_return co_await log.Sync();
}
