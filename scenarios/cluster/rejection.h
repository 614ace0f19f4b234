// The response codes with which a broker answers before it has stored or committed anything.
#pragma once

#include "hotfire/broker/protocol/codes.h"

namespace hotfire::scenarios {

constexpr bool IsRejectionCode(int32_t code) {
  using namespace broker::response;
  return code == kBusy || code == kMessageIllegal || code == kServiceNotAvailable ||
         code == kNoPermission || code == kNoTopic || code == kNoSubscription ||
         code == kSubscriptionNotLatest || code == kNoGroup;
}

}  // namespace hotfire::scenarios
