#include "hotfire/scenarios/cluster/errand_scripts.h"

#include <algorithm>
#include <array>

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/pop/messages.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/scenarios/plan/errands.h"

namespace hotfire::scenarios {
namespace {

using namespace broker::request;
using enum ErrandLine::To;
namespace response = broker::response;

constexpr int32_t kOk = response::kSuccess;
constexpr int32_t kMaySucceed = ErrandLine::kMaySucceed;
constexpr int32_t kAnyAnswer = ErrandLine::kAnyAnswer;
constexpr int32_t kRefusal = ErrandLine::kRefusal;

// $own names the errand's own topic and group, and $topic and $group the scenario's. $send has the
// fields that all sends share, and $pull those of a pull from the start of $own. $twin is no topic,
// but has the hash code of $own. $1 and $2 are the separators of properties.
constexpr ErrandLine kMakeTopic{kCreateTopic,
                                "topic=$own&defaultTopic=TBW102&readQueueNums=1&writeQueueNums=1&"
                                "perm=6&topicFilterType=SINGLE_TAG&order=false",
                                "", kMaySucceed};
constexpr ErrandLine kMakeGroup{kSetGroup, "", R"({"groupName":"$own","retryMaxTimes":7})",
                                kMaySucceed};

constexpr auto kSurvey = std::to_array<ErrandLine>({
    {kTopicConfig, "topic=$topic", "", kMaySucceed, "$topic"},
    {kAllTopics, "", "", kOk, "$topic"},
    {kAllGroups, "", "", kOk, "subscriptionGroupTable"},
    {kAllOffsets, "", "", kOk, "offsetTable"},
    {kAllDelayOffsets, "", "", kOk, "offsetTable"},
    {kRuntimeInfo, "", "", kOk, "commitLogMaxOffset"},
    {kSystemTopics, "", "", kOk, "SCHEDULE_TOPIC_XXXX"},
    {kTopicStats, "topic=$topic", "", kOk, "maxOffset"},
    {kMinOffset, "topic=$topic&queueId=0", "", kOk, "&offset=0&"},
    {kEarliestTime, "topic=$topic&queueId=0", "", kOk, "&timestamp="},
    {kConsumeStats, "consumerGroup=$group&topic=$topic", "", kOk, "offsetTable"},
    {kConsumeStats, "consumerGroup=$group&topicList=$topic;$own", "", kOk, "brokerOffset"},
    {kGroupsOfTopic, "topic=$topic", "", kOk, "groupList"},
    {kTopicsOfGroup, "group=$group", "", kOk, "topicList"},
    {kConsumerConnections, "consumerGroup=$group", "", kAnyAnswer},
    {kProducerConnections, "producerGroup=$producer", "", kAnyAnswer},
    {kCheckSubscription, "",
     R"({"subscriptionData":{"topic":"$topic","subString":"a > 1","expressionType":"SQL92"}})",
     kAnyAnswer},
    {kReplicationInfo, "", "", kAnyAnswer},
    {kBrokerEpochs, "", "", kAnyAnswer},
    {kRoute, "topic=$topic&acceptStandardJsonOnly=true", "", kMaySucceed, "queueDatas",
     kNameserver},
    {kClusters, "", "", kOk, "brokerAddrTable", kNameserver},
    {kRoutedTopics, "", "", kOk, "$topic", kNameserver},
    {kTopicsOfCluster, "cluster=DefaultCluster", "", kOk, "topicList", kNameserver},
    {kClusterTopics, "", "", kOk, "topicList", kNameserver},
    {kGroupMembers, "brokerName=$broker&clusterName=DefaultCluster", "", kOk, "$broker",
     kNameserver},
    {kQueryDataVersion, "brokerName=$broker&brokerAddr=none", "{}", kOk, "&changed=true&",
     kNameserver},
    {kFindLeader, "", "", kOk, "&peers=", kController},
    {kSyncStateData, "", R"(["$broker"])", kMaySucceed, "replicasInfoTable", kController},
});

// $huge is the smallest body that a store cannot take, unless that would be very large.
constexpr auto kBadRequests = std::to_array<ErrandLine>({
    {kSend, "$send&b=$topic&e=0&i=$hugeProperties", "$huge", kRefusal},
    {kSend, "$send&b=$topic&e=0&i=a$1$filler$2", "x", kRefusal},
    {kSend, "$send&b=$topic&e=0", "", kRefusal},
    {kSend, "$send&b=$topic&e=100000", "x", kRefusal},
    {kSend, "$send&b=no such name&e=0", "x", kRefusal},
    {kSend, "$send&b=SCHEDULE_TOPIC_XXXX&e=0", "x", kRefusal},
    {kSend, "$send&b=$own&e=0", "x", kRefusal},
    {kSendBatch, "$send&b=$topic&e=0", "no batch", kRefusal},
    {kSendV1, "topic=$topic", "x", kRefusal},
    {kPull, "$pull&topic=$own", "", kRefusal},
    {kPull, "topic=$topic", "", kRefusal},
    {kUpdateOffset, "consumerGroup=$group", "", kRefusal},
    {kQueryOffset, "consumerGroup=$own&topic=$own&queueId=0&setZeroIfNotFound=false", "", kRefusal},
    {kSendBack, "group=$own&offset=999999999999&delayLevel=0", "", kRefusal},
    {kEndTransaction,
     "producerGroup=$own&commitOrRollback=8&fromTransactionCheck=false&tranStateTableOffset=0&"
     "commitLogOffset=999999999999",
     "", kRefusal},
    {kViewById, "offset=999999999999", "", kRefusal},
    {kHeartbeat, "", "{", kRefusal},
    {kLockQueues, "", "[", kRefusal},
    {kCreateTopic, "topic=$own", "", kRefusal},
    {kDeleteTopic, "topic=SCHEDULE_TOPIC_XXXX", "", kRefusal},
    {kResetOffsets, "topic=$own&group=$own&timestamp=0&isForce=true", "", kRefusal},
    {kRunningInfo, "consumerGroup=$group&clientId=nobody", "", kRefusal},
    {kRecall, "topic=$topic&recallHandle=forged", "", kRefusal},
    {kAck, "consumerGroup=$own&topic=$own&queueId=0&extraInfo=forged&offset=0", "", kRefusal},
    {kPop,
     "consumerGroup=$own&topic=$topic&queueId=0&maxMsgNums=1&invisibleTime=5000&pollTime=0&"
     "initMode=0&bornTime=1",
     "", kRefusal},
    {9999, "", "", kRefusal},
    {kRegisterBroker, "brokerName=$broker", "", kRefusal, "", kNameserver},
    {9999, "", "", kRefusal, "", kNameserver},
    {kAlterSyncSet, "brokerName=$broker&masterBrokerId=99&masterEpoch=0",
     R"({"syncStateSet":[99],"syncStateSetEpoch":0})", kRefusal, "", kController},
    {kElectMaster, "brokerName=$own&brokerId=1&designateElect=true", "", kRefusal, "", kController},
});

constexpr auto kTopicLife = std::to_array<ErrandLine>({
    kMakeTopic,
    kMakeGroup,
    {kGroupConfig, "group=$own", "", kOk, R"("retryMaxTimes":7)"},
    {kSendV1,
     "producerGroup=$own&topic=$own&defaultTopic=none&defaultTopicQueueNums=1&queueId=-1&"
     "sysFlag=0&bornTimestamp=1&flag=0&properties=KEYS$1one two$2",
     "first", kMaySucceed, "&queueOffset=0&"},
    {kPull, "$pull&topic=$own", "", kOk, "first"},
    {kQueryByKey, "topic=$own&key=two&maxNum=8&beginTimestamp=0&endTimestamp=9999999999999", "",
     kAnyAnswer},
    {kSearchByTime, "topic=$own&queueId=0&timestamp=9999999999999&boundaryType=UPPER", "", kOk,
     "&offset=0&"},
    {kUpdateOffset, "consumerGroup=$own&topic=$own&queueId=0&commitOffset=1", "", kOk},
    {kQueryOffset, "consumerGroup=$own&topic=$own&queueId=0", "", kOk, "&offset=1&"},
    {kResetOffsets, "topic=$own&group=$own&timestamp=0&isForce=true&queueId=0&offset=0", "",
     kAnyAnswer},
    {kQueryByKey, "topic=$twin&key=two&maxNum=8&beginTimestamp=0&endTimestamp=9999999999999", "",
     kRefusal},
    {kDeleteTopic, "topic=$own", "", kOk},
    kMakeTopic,
    {kQueryOffset, "consumerGroup=$own&topic=$own&queueId=0&setZeroIfNotFound=false", "",
     response::kQueryNotFound},
    {kDeleteTopic, "topic=$own", "", kOk},
    {kDeleteGroup, "groupName=$own&cleanOffset=true", "", kOk},
    {kTopicConfig, "topic=$own", "", response::kNoTopic},
    {kMaxOffset, "topic=$own&queueId=0", "", kOk, "&offset=0&"},
    {kDeleteRoute, "topic=$own", "", kOk, "", kNameserver},
    {kPutValue, "namespace=$own&key=a&value=b", "", kOk, "", kNameserver},
    {kGetValue, "namespace=$own&key=a", "", kOk, "&value=b&", kNameserver},
    {kListValues, "namespace=$own", "", kOk, R"("a":"b")", kNameserver},
    {kDeleteValue, "namespace=$own&key=a", "", kOk, "", kNameserver},
    {kGetValue, "namespace=$own&key=a", "", response::kQueryNotFound, "", kNameserver},
});

// The last timer is beyond the wheel, and comes round only if a clock steps far ahead.
constexpr auto kRecalls = std::to_array<ErrandLine>({
    kMakeTopic,
    kMakeGroup,
    {kSend, "$send&b=$own&e=0&i=TIMER_DELAY_MS$12500$2UNIQ_KEY$1A$2", "recalled", kMaySucceed},
    {kRecall, "topic=$own&recallHandle=$recallHandle", "", kMaySucceed},
    {kSend, "$send&b=$own&e=0&i=TIMER_DELAY_SEC$14$2UNIQ_KEY$1B$2", "kept", kMaySucceed},
    {kPull, "$pull&topic=$own", "", kOk, "kept"},
    {kMaxOffset, "topic=$own&queueId=0", "", kOk, "&offset=1&"},
    {kSend, "$send&b=$own&e=0&i=TIMER_DELAY_SEC$1250000$2UNIQ_KEY$1C$2", "far", kMaySucceed},
});

// The errand is both ends: it acknowledges whatever the master pushes to it.
constexpr auto kRequestReply = std::to_array<ErrandLine>({
    kMakeTopic,
    {kHeartbeat, "",
     R"({"clientID":"$own","producerDataSet":[{"groupName":"$own"}],"consumerDataSet":[)"
     R"({"groupName":"$own","messageModel":"BROADCASTING","subscriptionDataSet":[]}]})",
     kOk},
    {kReply, "$send&b=$own&e=0&i=REPLY_TO_CLIENT$1$own$2", "answer", kMaySucceed},
    {kReply, "$send&b=$own&e=0&i=REPLY_TO_CLIENT$1nobody$2", "answer", kRefusal},
    {kProducerConnections, "producerGroup=$own", "", kOk, "$own"},
    {kConsumerConnections, "consumerGroup=$own", "", kMaySucceed, "$own"},
    {kRunningInfo, "consumerGroup=$own&clientId=$own", "", kOk, "offsetTable"},
    {kMemberOffsets, "topic=$own&group=$own", "", kOk, "$own"},
    {kUnregisterClient, "clientID=$own&producerGroup=$own&consumerGroup=$own", "", kOk},
    {kProducerConnections, "producerGroup=$own", "", response::kSystemError},
});

constexpr auto kPops = std::to_array<ErrandLine>({
    kMakeTopic,
    kMakeGroup,
    {kSend, "$send&b=$own&e=0", "first", kMaySucceed},
    {kSetRequestMode, "",
     R"({"topic":"$own","consumerGroup":"$own","mode":"POP","popShareQueueNum":0})", kMaySucceed},
    {kAllRequestModes, "", "", kOk, "$own"},
    {kHeartbeat, "",
     R"({"clientID":"$own","consumerDataSet":[{"groupName":"$own","subscriptionDataSet":[]}]})",
     kOk},
    {kQueryAssignment, "",
     R"({"topic":"$own","consumerGroup":"$own","clientId":"$own","strategyName":"AVG"})", kOk},
    {kPop, "$pop&order=true&attemptId=a&pollTime=5000", "", kMaySucceed, "first"},
    {kSend, "$send&b=$own&e=0", "second", kMaySucceed},
    {kPop, "$pop&order=true&attemptId=b&pollTime=0", "", response::kPollingTimeout},
    {kPop, "$pop&order=true&attemptId=a&pollTime=0", "", kOk, "first"},
    {kChangeInvisibleTime, "$receipt&invisibleTime=9000", "", kOk},
    {kAck, "$receipt", "", kAnyAnswer},
    {kPop, "$pop&pollTime=15000", "", kOk},
    {kBatchAck, "",
     R"({"brokerName":"$broker","acks":[{"c":"$own","t":"$own","r":"0","so":1,"q":0,)"
     R"("rq":$reviveQid,"pt":$popTime,"it":$invisibleTime,"b":"AQ=="}]})",
     kOk},
});

}  // namespace

std::span<const ErrandLine> ScriptOf(std::string_view name) {
  const std::array<std::span<const ErrandLine>, kErrands.size()> scripts = {
      kSurvey, kBadRequests, kTopicLife, kRecalls, kRequestReply, kPops};
  return scripts.at(std::ranges::find(kErrands, name, &model::Term::name) - kErrands.begin());
}

}  // namespace hotfire::scenarios
