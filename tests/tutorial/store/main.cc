#include <hotfire/sim/live/live.h>

#include "store.h"

int main() {
  const Status ended =
      RunLive({.name = "replica", .root = "data"}, [](Host& host) { return Replica(host, 0); });
  if (!ended.ok()) fmt::print(stderr, "{}\n", ended.ToString());
  return ended.ok() ? 0 : 1;
}
