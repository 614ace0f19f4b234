// Everything for writing node code, running it in a simulated world and sweeping its seeds.
#pragma once

#include "hotfire/sim/runtime/channel.h"
#include "hotfire/sim/runtime/disk.h"
#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/network.h"
#include "hotfire/sim/runtime/semaphore.h"
#include "hotfire/sim/runtime/signal.h"
#include "hotfire/sim/runtime/task_group.h"
#include "hotfire/sim/search/sweep.h"
#include "hotfire/sim/world/world.h"
