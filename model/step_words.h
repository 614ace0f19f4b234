// A scenario's steps as a story tells them.
#pragma once

#include <string>

#include "hotfire/model/history.h"

namespace hotfire::model {

// "power-loss: broker-a-0 loses power", "broker-a-0 starts again"
std::string Reword(const History& history, const Intervention& step);

}  // namespace hotfire::model
