// The remoting protocol's request and response codes, and its ports.
#pragma once

#include <cstdint>

namespace hotfire::broker {

inline constexpr uint16_t kNameserverPort = 9876;
inline constexpr uint16_t kBrokerPort = 10911;
inline constexpr uint16_t kReplicationPort = 10912;

inline constexpr int64_t kMasterId = 0;

namespace request {
inline constexpr int32_t kSendV1 = 10;
inline constexpr int32_t kPull = 11;
inline constexpr int32_t kQueryByKey = 12;
inline constexpr int32_t kQueryOffset = 14;
inline constexpr int32_t kUpdateOffset = 15;
inline constexpr int32_t kCreateTopic = 17;
inline constexpr int32_t kAllTopics = 21;
inline constexpr int32_t kRuntimeInfo = 28;
inline constexpr int32_t kSearchByTime = 29;
inline constexpr int32_t kMaxOffset = 30;
inline constexpr int32_t kMinOffset = 31;
inline constexpr int32_t kEarliestTime = 32;
inline constexpr int32_t kViewById = 33;
inline constexpr int32_t kHeartbeat = 34;
inline constexpr int32_t kUnregisterClient = 35;
inline constexpr int32_t kSendBack = 36;
inline constexpr int32_t kEndTransaction = 37;
inline constexpr int32_t kConsumerList = 38;
inline constexpr int32_t kCheckTransaction = 39;
inline constexpr int32_t kConsumersChanged = 40;
inline constexpr int32_t kLockQueues = 41;
inline constexpr int32_t kUnlockQueues = 42;
inline constexpr int32_t kAllOffsets = 43;
inline constexpr int32_t kAllDelayOffsets = 45;
inline constexpr int32_t kCheckSubscription = 46;
inline constexpr int32_t kPutValue = 100;
inline constexpr int32_t kGetValue = 101;
inline constexpr int32_t kDeleteValue = 102;
inline constexpr int32_t kRegisterBroker = 103;
inline constexpr int32_t kUnregisterBroker = 104;
inline constexpr int32_t kRoute = 105;
inline constexpr int32_t kClusters = 106;
inline constexpr int32_t kSetGroup = 200;
inline constexpr int32_t kAllGroups = 201;
inline constexpr int32_t kTopicStats = 202;
inline constexpr int32_t kConsumerConnections = 203;
inline constexpr int32_t kProducerConnections = 204;
inline constexpr int32_t kWipeWritePermission = 205;
inline constexpr int32_t kRoutedTopics = 206;
inline constexpr int32_t kDeleteGroup = 207;
inline constexpr int32_t kConsumeStats = 208;
inline constexpr int32_t kDeleteTopic = 215;
inline constexpr int32_t kDeleteRoute = 216;
inline constexpr int32_t kListValues = 219;
inline constexpr int32_t kResetClientOffsets = 220;
inline constexpr int32_t kClientOffsets = 221;
inline constexpr int32_t kResetOffsets = 222;
inline constexpr int32_t kMemberOffsets = 223;
inline constexpr int32_t kTopicsOfCluster = 224;
inline constexpr int32_t kGroupsOfTopic = 300;
inline constexpr int32_t kClusterTopics = 304;
inline constexpr int32_t kSystemTopics = 305;
inline constexpr int32_t kRunningInfo = 307;
inline constexpr int32_t kConsumeDirectly = 309;
inline constexpr int32_t kSend = 310;
inline constexpr int32_t kSendBatch = 320;
inline constexpr int32_t kQueryDataVersion = 322;
inline constexpr int32_t kReplyV1 = 324;
inline constexpr int32_t kReply = 325;
inline constexpr int32_t kPushReply = 326;
inline constexpr int32_t kAddWritePermission = 327;
inline constexpr int32_t kTopicsOfGroup = 343;
inline constexpr int32_t kTopicConfig = 351;
inline constexpr int32_t kGroupConfig = 352;
inline constexpr int32_t kLitePull = 361;
inline constexpr int32_t kRecall = 370;
inline constexpr int32_t kGroupMembers = 901;
}  // namespace request

namespace response {
inline constexpr int32_t kSuccess = 0;
inline constexpr int32_t kSystemError = 1;
inline constexpr int32_t kBusy = 2;
inline constexpr int32_t kUnsupported = 3;
inline constexpr int32_t kFlushDiskTimeout = 10;
inline constexpr int32_t kSlaveNotAvailable = 11;
inline constexpr int32_t kFlushSlaveTimeout = 12;
inline constexpr int32_t kMessageIllegal = 13;
inline constexpr int32_t kServiceNotAvailable = 14;
inline constexpr int32_t kNoPermission = 16;
inline constexpr int32_t kNoTopic = 17;
inline constexpr int32_t kPullNotFound = 19;
inline constexpr int32_t kPullAgain = 20;
inline constexpr int32_t kOffsetMoved = 21;
inline constexpr int32_t kQueryNotFound = 22;
inline constexpr int32_t kBadSubscription = 23;
inline constexpr int32_t kNoSubscription = 24;
inline constexpr int32_t kSubscriptionNotLatest = 25;
inline constexpr int32_t kNoGroup = 26;
inline constexpr int32_t kNoFilter = 27;
inline constexpr int32_t kConsumerNotOnline = 206;
inline constexpr int32_t kClientTimeout = 207;
inline constexpr int32_t kIllegalOperation = 604;
}  // namespace response

}  // namespace hotfire::broker
