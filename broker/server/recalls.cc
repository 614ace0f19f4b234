#include "hotfire/broker/server/recalls.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <array>

#include "hotfire/broker/protocol/admin_headers.h"
#include "hotfire/broker/server/send_processor.h"

namespace hotfire::broker {
namespace {

// A handle is "v1 TOPIC BROKER TIME UNIQ_KEY" in URL-safe base 64.
struct Handle {
  std::string topic;
  std::string broker;
  int64_t time = 0;
  std::string unique_key;
};

std::optional<Handle> DecodeHandle(std::string_view encoded) {
  std::string text;
  if (!absl::WebSafeBase64Unescape({encoded.data(), encoded.size()}, &text)) return std::nullopt;
  std::array<std::string, 5> words;
  std::string_view rest = text;
  for (std::string& word : words) {
    word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
  }
  const std::optional<int64_t> time = ParseInteger(words[3]);
  if (words[0] != "v1" || !time || words[4].empty()) return std::nullopt;
  return Handle{words[1], words[2], *time, words[4]};
}

}  // namespace

std::string RecallHandleOf(Draft& stored, std::string_view broker_name) {
  if (stored.record().topic != topic::kTimer) return "";
  const std::optional<int64_t> due = ParseInteger(stored.Find(property::kTimerDue));
  const std::string_view topic = stored.Find(property::kRealTopic);
  if (!due || topic.starts_with(topic::kRetryPrefix)) return "";
  // A time belongs to the slot that began before it.
  std::string handle = absl::WebSafeBase64Escape(fmt::format(
      "v1 {} {} {} {}", topic, broker_name, *due + 1, stored.Find(property::kUniqueKey)));
  return handle.append((4 - handle.size() % 4) % 4, '=');
}

sim::Task<> Recalls::Recall(PeerPtr peer, Frame request) {
  const auto header = peer->ParseOrRefuse<RecallHeader>(request);
  if (!header) co_return;
  const BrokerOptions& options = metadata_.options();
  const std::optional<Handle> handle = DecodeHandle(header->handle);
  const int64_t now = courier_.NowMillis();
  if (!options.settings.recall_message_enable || !options.settings.version.has_timers) {
    co_return peer->Refuse(request, response::kNoPermission, "recallMessageEnable is off");
  }
  if (options.is_slave()) {
    co_return peer->Refuse(request, response::kSlaveNotAvailable, "a slave takes no messages");
  }
  if (metadata_.FindTopic(header->topic) == nullptr) {
    co_return peer->Refuse(request, response::kNoTopic, "this broker has no such topic");
  }
  if (!handle || handle->topic != header->topic || handle->broker != options.name) {
    co_return peer->Refuse(request, response::kIllegalOperation, "the handle was not made here");
  }
  if (handle->time <= now || (handle->time - now) / 1'000 >= options.settings.timer_max_delay_sec) {
    co_return peer->Refuse(request, response::kIllegalOperation, "no message waits for that time");
  }
  Draft mark(
      {.born_timestamp = now, .born_host = peer->address(), .body = "0", .topic = header->topic});
  mark.Set(property::kTags, "_RECALL_TAG_");
  mark.Set(property::kTimerRecalls, fmt::format("{}+{}", handle->topic, handle->unique_key));
  mark.Set(property::kUniqueKey, handle->unique_key);
  mark.Set(property::kTimerDeliverAt, handle->time);
  mark.Set(property::kProducerGroup, header->producer_group);
  sim::Status status = courier_.Schedule(mark);
  if (status.ok()) status = (co_await courier_.Put(mark)).status();
  if (!status.ok()) co_return peer->Refuse(request, response::kSystemError, sim::MessageOf(status));
  peer->Reply(request, response::kSuccess, RecallReply{handle->unique_key, kRegion});
}

}  // namespace hotfire::broker
