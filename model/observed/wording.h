// Observed events and anomalies, in words.
#pragma once

#include <string>
#include <vector>

#include "hotfire/model/observed/evidence.h"

namespace hotfire::model::observed {

// "message m7"
std::string NameOfMessage(const Evidence& evidence, Name id);
// "billing", or "billing (member-1)" if it broadcasts.
std::string NameOfReader(const Evidence& evidence, uint32_t reader);
// "offset 3 of orders/2 on broker-a", or only the topic if the event has no offset.
std::string NameOfPlace(const Evidence& evidence, const Event& event);

// "at 20s (line 7)", or "at line 7" in a history that has no times.
std::string When(const Evidence& evidence, const Event& event);
std::string Describe(const Evidence& evidence, const Event& event);

// The event, and those before it that are faults or are about the message, one to a line.
std::vector<std::string> SliceOf(const Evidence& evidence, Name id, Step step);

}  // namespace hotfire::model::observed
