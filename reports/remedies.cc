#include "hotfire/reports/remedies.h"

#include <algorithm>
#include <array>

namespace hotfire::reports {
namespace {

using enum model::Excuse;

struct Remedy {
  model::Excuse excuse;
  std::string_view text;
};

constexpr auto kRemedies = std::to_array<Remedy>({
    {kUnflushedTail,
     "flushDiskType=SYNC_FLUSH, so that SEND_OK waits until the message is on disk"},
    {kWipedDisk,
     "a replica that takes over: controller mode, with allAckInSyncStateSet=true and "
     "minInSyncReplicas=2"},
    {kBitFlip,
     "storage that checks and repairs itself; a broker mends no record from its replicas"},
    {kTornRecord, "flushDiskType=SYNC_FLUSH, so that no acknowledged record is half written"},
    {kOffsetBeyondLog,
     "a log that never gets shorter: against a power loss, flushDiskType=SYNC_FLUSH; against a "
     "lost "
     "disk or a failover, controller mode with allAckInSyncStateSet=true"},
    {kSendRetry,
     "a listener that skips message ids it has seen; retryTimesWhenSendFailed=0 trades the repeats "
     "for failed sends"},
    {kRebalance,
     "a listener that skips message ids it has seen; a lower persistConsumerOffsetInterval makes "
     "fewer repeats"},
    {kStaleOwner,
     "a listener that skips message ids it has seen, or an orderly group, which locks"},
    {kUnsavedOffsets,
     "a listener that skips message ids it has seen; a lower flushConsumerOffsetInterval makes "
     "fewer "
     "repeats"},
    {kUnsyncedOffsets,
     "a listener that skips message ids it has seen; no setting keeps a slave's offsets up to "
     "date"},
    {kDivergedSlave,
     "flushDiskType=SYNC_FLUSH against a power loss, or controller mode, whose slaves truncate"},
    {kTooFewReplicas, "more replicas, or an inSyncReplicas no greater than their number"},
    {kCleanup,
     "consumers that keep up; a longer fileReservedTime, and more disk or "
     "cleanFileForciblyEnable=false, give them time"},
    {kDiskFull, "more disk, and an alert well below diskSpaceWarningLevelRatio"},
    {kMixedSubscriptions, "one filter for all members of a group, and a group for each filter"},
    {kBroadcastDrop, "a listener that retries by itself, or a clustering group"},
    {kTopicShrunk,
     "lowering writeQueueNums first, and readQueueNums once those queues are drained"},
    {kReset, "not resetting the offsets: to skip or repeat messages is what a reset is for"},
    {kUnsavedDelays,
     "a listener that skips message ids it has seen; a lower flushDelayOffsetInterval or "
     "timerFlushIntervalMs makes fewer repeats"},
    {kRepeatedCommit,
     "a listener that skips message ids it has seen; a transactionTimeOut above the longest local "
     "transaction makes fewer repeats"},
    {kCheckLimit, "a checker that can answer, or a higher transactionCheckMax"},
    {kHalfReused, "flushDiskType=SYNC_FLUSH, so that no acknowledged half is lost"},
    {kConsumeTimeout, "a consumeTimeout above the listener's longest call"},
    {kFailedSendBack,
     "a listener that skips message ids it has seen, and does not count on retries"},
    {kQueuesChanged,
     "a fixed list of queues for each key, so that a send fails when its queue is away"},
    {kLockExpired,
     "a listener that ends well inside the lock's 30 s, and checks a sequence number"},
    {kClockStep, "clocks that are slewed, and never stepped"},
    {kEqualClientIds, "an instanceName of its own for each member"},
    {kOrderlyPoison, "a limit on retries (maxReconsumeTimes), so that it becomes a dead letter"},
    {kUnreplicatedTail,
     "allAckInSyncStateSet=true with minInSyncReplicas=2, so that SEND_OK waits for each replica "
     "that can be elected"},
    {kUnawaitedCopy,
     "no setting, as the broker's own copies wait for no slave; the application has to reconcile"},
    {kUnflushedReplica,
     "replicas that do not share a power supply; a slave acknowledges before it flushes"},
    {kShortMaster,
     "keeping a failed master down until another has been elected; against a power loss, "
     "flushDiskType=SYNC_FLUSH"},
    {kSetShrank, "a third replica, with inSyncReplicas and minInSyncReplicas at 2"},
    {kUncleanElection, "enableElectUncleanMaster=false, which stops the group in place of losing"},
    {kNoElectableReplica,
     "more replicas and controllers; enableElectUncleanMaster=true goes on, and may lose messages"},
    {kUnsyncedTopic, "creating topics ahead of their first send, with autoCreateTopicEnable=false"},
    {kInvisibleTimeout,
     "a listener that skips message ids it has seen; a longer invisible time makes fewer repeats"},
});

}  // namespace

std::string_view RemedyFor(std::optional<model::Excuse> excuse) {
  if (!excuse) return "a fix in the code: these settings promise that it cannot happen";
  const auto found = std::ranges::find(kRemedies, *excuse, &Remedy::excuse);
  return found == kRemedies.end() ? "" : found->text;
}

}  // namespace hotfire::reports
