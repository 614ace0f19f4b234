// The fastjson bodies and config files, and what controllers send each other. Every decoder gets
// the input, and what one accepts it must accept again once that is written out.
#include "hotfire/broker/protocol/bodies.h"

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/delay/timer_progress.h"
#include "hotfire/broker/pop/messages.h"
#include "hotfire/broker/pop/orders.h"
#include "hotfire/broker/raft/messages.h"
#include "hotfire/broker/replication/epochs.h"
#include "hotfire/tests/fuzz/target.h"

namespace hotfire::fuzz {
namespace {

using namespace broker;

// A reader changes its text, so each gets a copy.
auto Decoded(auto decode, std::string_view text) {
  std::vector<char> copy(text.begin(), text.end());
  return decode(JsonReader(copy));
}

void TryJson(std::string_view input, auto decode, auto encode) {
  const auto value = Decoded(decode, input);
  if (!value) return;
  const sim::Buffer written = encode(*value);
  const auto again = Decoded(decode, written.view());
  HOTFIRE_ASSERT(again && encode(*again).view() == written.view());
}

}  // namespace

void Try(std::string_view input) {
  TryJson(input, DecodeTopicConfig, std::bind_front(EncodeTopicConfig, "t"));
  TryJson(input, DecodeDataVersion, EncodeDataVersion);
  TryJson(input, DecodeTopics, EncodeTopics);
  TryJson(input, DecodeRegistration, EncodeRegistration);
  TryJson(input, DecodeOffsets, EncodeOffsets);
  TryJson(input, DecodeDelayOffsets, EncodeDelayOffsets);
  TryJson(input, DecodeRoute, [](const Route& route) { return EncodeRoute(route, false); });
  TryJson(input, DecodeLockRequest, EncodeLockRequest);
  TryJson(input, DecodeLockedQueues, EncodeLockedQueues);
  TryJson(input, DecodeQueueOffsets, EncodeQueueOffsets);
  TryJson(input, DecodeGroupConfig, EncodeGroupConfig);
  TryJson(input, DecodeGroups, EncodeGroups);
  TryJson(input, DecodeHeartbeat, EncodeHeartbeat);
  TryJson(input, DecodeConsumerList, EncodeConsumerList);
  TryJson(input, DecodeOrders, EncodeOrders);
  TryJson(input, DecodeTimerProgress, EncodeTimerProgress);
  TryJson(input, DecodeSyncSet, EncodeSyncSet);
  Decoded(DecodeSubscriptionCheck, input);
  Decoded(DecodeBatchAck, input);

  if (const auto epochs = DecodeEpochs(input)) HOTFIRE_ASSERT(DecodeEpochs(EncodeEpochs(*epochs)));
  if (const auto request = raft::DecodeRequest(input)) {
    HOTFIRE_ASSERT(raft::DecodeRequest(Encode(*request).view().substr(raft::kFrameHeaderSize)));
  }
  if (const auto reply = raft::DecodeReply(input)) {
    HOTFIRE_ASSERT(raft::DecodeReply(Encode(*reply).view().substr(raft::kFrameHeaderSize)));
  }
}

}  // namespace hotfire::fuzz
