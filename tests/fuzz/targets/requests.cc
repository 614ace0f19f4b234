// Well-framed requests with any fields and bodies, as the script of Servers::Play. The broker must
// go on answering, and must open the store that they leave. A first line of "4.9" picks that
// version.
#include "hotfire/tests/fuzz/servers.h"
#include "hotfire/tests/fuzz/target.h"

namespace hotfire::fuzz {

void Try(std::string_view input) {
  Servers servers(input.starts_with("4.9") ? broker::Version::k4_9 : broker::Version::k5);
  servers.Play(input);
  HOTFIRE_ASSERT(servers.Answers());
  servers.Kill();
  servers.Start();
  HOTFIRE_ASSERT(servers.Answers());
}

}  // namespace hotfire::fuzz
