// What the step `errand` can name: requests that no producer or consumer of a scenario makes.
#pragma once

#include <array>

#include "hotfire/model/verdict.h"

namespace hotfire::scenarios {

inline constexpr auto kErrands = std::to_array<model::Term>({
    {"survey", "asks a master, a nameserver and a controller all that a dashboard shows"},
    {"bad-requests", "sends a master oversized and malformed requests, which it must refuse"},
    {"topic-life", "creates a topic, a group and a nameserver's value, uses them and deletes them"},
    {"recall", "sends timer messages, and takes one back before it is due"},
    {"request-reply", "has a master pass a reply to the client that waits for it"},
    {"pop", "asks for an assignment, pops in order, and acknowledges in a batch"},
});

}  // namespace hotfire::scenarios
