// How many nameservers and controllers a deployment's files speak of.
#pragma once

#include "hotfire/scenarios/audit/deployment.h"

namespace hotfire::audit {

// Sets both counts in a deployment that has its brokers, and says what that assumes.
void CountServers(const Files& files, Deployment& deployment);

}  // namespace hotfire::audit
