// The answer to `status`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hotfire/scenarios/serve/admin.h"
#include "hotfire/scenarios/serve/http.h"

namespace hotfire::serve {

struct StatusReport {
  struct Node {
    std::string name;
    std::string_view state;
    std::string role;     // May be empty, as may the next.
    std::string address;  // The real one.
  };

  std::string nameservers;
  sim::WallTime time;
  Duration ahead;
  size_t connections;
  std::vector<Node> nodes;
  Survey survey;
};

Answer Describe(const StatusReport& report);

}  // namespace hotfire::serve
