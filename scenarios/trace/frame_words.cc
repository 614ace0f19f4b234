#include "hotfire/scenarios/trace/frame_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "hotfire/broker/controller/messages.h"
#include "hotfire/broker/pop/messages.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/protocol/headers.h"
#include "hotfire/broker/protocol/record.h"

namespace hotfire::scenarios {
namespace {

namespace request = broker::request;
namespace response = broker::response;

struct CodeName {
  int32_t code;
  std::string_view name;
};

// Beside those of kRequestKinds.
constexpr auto kRequests = std::to_array<CodeName>({
    {request::kSendBatch, "send-batch"},
    {request::kLitePull, "pull"},
    {request::kQueryByKey, "query-by-key"},
    {request::kCreateTopic, "set-topic"},
    {request::kAllTopics, "all-topics"},
    {request::kSearchByTime, "search-by-time"},
    {request::kMinOffset, "min-offset"},
    {request::kViewById, "view-by-id"},
    {request::kAllOffsets, "all-offsets"},
    {request::kAllDelayOffsets, "all-delay-offsets"},
    {request::kUnregisterBroker, "unregister-broker"},
    {request::kAllGroups, "all-groups"},
    {request::kResetClientOffsets, "reset-client-offsets"},
    {request::kResetOffsets, "reset-offsets"},
    {request::kQueryAssignment, "query-assignment"},
    {request::kAllRequestModes, "all-request-modes"},
    {request::kRegisterMember, "register-member"},
    {request::kFindLeader, "find-leader"},
    {request::kNextBrokerId, "next-broker-id"},
    {request::kApplyBrokerId, "apply-broker-id"},
    {request::kTimerProgress, "timer-progress"},
});

// By Apache's names.
constexpr auto kResults = std::to_array<CodeName>({
    {response::kSuccess, "SUCCESS"},
    {response::kSystemError, "SYSTEM_ERROR"},
    {response::kBusy, "SYSTEM_BUSY"},
    {response::kFlushDiskTimeout, "FLUSH_DISK_TIMEOUT"},
    {response::kSlaveNotAvailable, "SLAVE_NOT_AVAILABLE"},
    {response::kFlushSlaveTimeout, "FLUSH_SLAVE_TIMEOUT"},
    {response::kMessageIllegal, "MESSAGE_ILLEGAL"},
    {response::kServiceNotAvailable, "SERVICE_NOT_AVAILABLE"},
    {response::kNoPermission, "NO_PERMISSION"},
    {response::kNoTopic, "TOPIC_NOT_EXIST"},
    {response::kPullNotFound, "PULL_NOT_FOUND"},
    {response::kPullAgain, "PULL_RETRY_IMMEDIATELY"},
    {response::kOffsetMoved, "PULL_OFFSET_MOVED"},
    {response::kQueryNotFound, "QUERY_NOT_FOUND"},
    {response::kNoSubscription, "SUBSCRIPTION_NOT_EXIST"},
    {response::kSubscriptionNotLatest, "SUBSCRIPTION_NOT_LATEST"},
    {response::kPollingTimeout, "POLLING_TIMEOUT"},
    {response::kNotLeader, "CONTROLLER_NOT_LEADER"},
});

// They are the same in every frame, or repeat what the line already says.
constexpr auto kDullFields = std::to_array<std::string_view>(
    {"bname", "maxMsgNums", "maxMsgBytes", "sysFlag", "subVersion", "expressionType", "msgId",
     "suspendTimeoutMillis", "suggestWhichBrokerId", "transactionId", "MSG_REGION", "topicSysFlag",
     "groupSysFlag", "TRACE_ON"});

void DescribeSend(const broker::SendHeader& send, std::vector<sim::LogField>& fields) {
  fields.push_back({"topic", std::string(send.topic)});
  fields.push_back({"queueId", std::to_string(send.queue_id)});
  const std::string_view tag = broker::property::Find(send.properties, broker::property::kTags);
  if (!tag.empty()) fields.push_back({"tag", std::string(tag)});
}

}  // namespace

std::string NameOfRequest(int32_t code) {
  const auto kind = std::ranges::find(kRequestKinds, code, &RequestKind::code);
  if (kind != kRequestKinds.end()) return std::string(kind->name);
  const auto other = std::ranges::find(kRequests, code, &CodeName::code);
  return other != kRequests.end() ? std::string(other->name) : fmt::format("request-{}", code);
}

void DescribeFrame(const broker::Frame& frame, std::vector<sim::LogField>& fields) {
  const broker::Envelope& envelope = frame.envelope();
  std::optional<broker::SendHeader> send;
  if (envelope.is_response()) {
    const auto result = std::ranges::find(kResults, frame.code(), &CodeName::code);
    fields.push_back({"result", result != kResults.end() ? std::string(result->name)
                                                         : std::to_string(frame.code())});
    if (!envelope.remark.empty()) fields.push_back({"remark", std::string(envelope.remark)});
  } else if (frame.code() == request::kSend || frame.code() == request::kSendBatch) {
    send = frame.Parse<broker::SendHeader>();
  }
  if (send) {
    DescribeSend(*send, fields);
  } else {
    for (const auto& [key, value] : frame.fields()) {
      if (std::ranges::count(kDullFields, key) == 0) fields.push_back({key, std::string(value)});
    }
  }
  if (!frame.body().empty()) fields.push_back({"body", fmt::format("{}B", frame.body().size())});
}

std::vector<MessageId> MessagesIn(std::string_view bytes, const Catalog& catalog) {
  const std::string zero = KeyOf(0);
  const std::string_view padding(zero.data(), zero.size() - 1 - 2 * sizeof(MessageId));
  std::vector<MessageId> messages;
  for (size_t at = bytes.find(padding); at != std::string_view::npos;
       at = bytes.find(padding, at + zero.size() - 1)) {
    // The check digit stands before the padding, unless it is a zero too.
    MessageId message = catalog.FindMessage(bytes.substr(at, zero.size()));
    if (message == model::kNone && at > 0)
      message = catalog.FindMessage(bytes.substr(at - 1, zero.size()));
    if (message != model::kNone) messages.push_back(message);
  }
  std::ranges::sort(messages);
  messages.erase(std::ranges::unique(messages).begin(), messages.end());
  return messages;
}

}  // namespace hotfire::scenarios
