#include "hotfire/broker/pop/assignments.h"

#include <algorithm>

#include "hotfire/broker/client/allocation.h"
#include "hotfire/broker/protocol/json_object.h"

namespace hotfire::broker {
namespace {

constexpr sim::Duration kRouteLife = std::chrono::seconds(30);

struct Query {
  std::string topic;
  std::string group;
  std::string client_id;
  std::string strategy;
  bool broadcasting = false;
};

std::string_view NameOf(RequestMode mode) { return mode == RequestMode::kPop ? "POP" : "PULL"; }

void ReadMode(JsonReader& json, GroupMode& mode, std::string_view key) {
  if (key == "topic") mode.topic = json.Text();
  if (key == "consumerGroup") mode.group = json.Text();
  if (key == "mode") mode.mode = json.Text() == "POP" ? RequestMode::kPop : RequestMode::kPull;
  if (key == "popShareQueueNum") mode.shares = json.Integer();
}

sim::Buffer EncodeModes(const ModeTable& table) {
  return EncodeObject([&](JsonWriter& json) {
    json.Key("messageRequestModeMap").Begin('{');
    for (const auto& [topic, groups] : table) {
      json.Key(topic).Begin('{');
      for (const auto& [group, mode] : groups) {
        json.Key(group).Begin('{').Key("consumerGroup").String(group);
        json.Key("mode").String(NameOf(mode.mode)).Key("popShareQueueNum").Integer(mode.shares);
        json.Key("topic").String(topic).End('}');
      }
      json.End('}');
    }
    json.End('}');
  });
}

std::optional<ModeTable> DecodeModes(JsonReader json) {
  return DecodeObject<ModeTable>(json, [&](ModeTable& table, std::string_view member) {
    if (member != "messageRequestModeMap") return;
    json.Object([&](std::string_view topic) {
      json.Object([&](std::string_view group) {
        GroupMode& mode = table[std::string(topic)][std::string(group)];
        json.Object([&](std::string_view key) { ReadMode(json, mode, key); });
      });
    });
  });
}

std::optional<Query> DecodeQuery(JsonReader json) {
  return DecodeObject<Query>(json, [&](Query& query, std::string_view key) {
    if (key == "topic") query.topic = json.Text();
    if (key == "consumerGroup") query.group = json.Text();
    if (key == "clientId") query.client_id = json.Text();
    if (key == "strategyName") query.strategy = json.Text();
    if (key == "messageModel") query.broadcasting = json.Text() == "BROADCASTING";
  });
}

// With no share at all, the consumer keeps what it has.
sim::Buffer EncodeShare(std::optional<std::vector<QueueName>> share, RequestMode mode) {
  return EncodeObject([&](JsonWriter& json) {
    if (!share) return;
    std::ranges::sort(*share);
    share->erase(std::unique(share->begin(), share->end()), share->end());
    json.Key("messageQueueAssignments").Begin('[');
    for (const QueueName& queue : *share) {
      json.Begin('{').Key("messageQueue").Begin('{').Key("brokerName").String(queue.broker);
      json.Key("queueId").Integer(queue.id).Key("topic").String(queue.topic).End('}');
      json.Key("mode").String(NameOf(mode)).End('}');
    }
    json.End(']');
  });
}

std::optional<std::vector<QueueName>> FindShare(const Query& query, const GroupMode& mode,
                                                std::vector<QueueName> queues,
                                                std::vector<std::string> members) {
  if (queues.empty()) return std::nullopt;
  if (query.broadcasting) return queues;
  if (members.empty() || (query.strategy != "AVG" && query.strategy != "AVG_BY_CIRCLE")) {
    return std::nullopt;
  }
  const Allocation strategy = query.strategy == "AVG" ? Allocation::kAverage : Allocation::kCircle;
  std::ranges::sort(members);
  if (mode.mode == RequestMode::kPull) return ShareOf(strategy, queues, members, query.client_id);
  if (mode.shares <= 0 || mode.shares >= std::ssize(members) - 1) {
    for (QueueName& queue : queues) queue.id = PopHeader::kAnyQueue;
    return queues;
  }
  const size_t self = std::ranges::find(members, query.client_id) - members.begin();
  std::vector<QueueName> share;
  if (self == members.size()) return share;
  if (members.size() > queues.size()) return std::vector{queues[self % queues.size()]};
  for (int64_t next = 0; next <= mode.shares; ++next) {
    const std::string& member = members[(self + next) % members.size()];
    std::ranges::move(ShareOf(strategy, queues, members, member), std::back_inserter(share));
  }
  return share;
}

}  // namespace

Assignments::Assignments(sim::Host& host, const BrokerOptions& options, Metadata& metadata,
                         ClientIds client_ids)
    : host_(host),
      options_(options),
      metadata_(metadata),
      client_ids_(std::move(client_ids)),
      modes_(host, "config/messageRequestMode.json", EncodeModes, DecodeModes),
      tasks_(host) {}

void Assignments::OnRequest(const PeerPtr& peer, Frame request) {
  if (request.code() == request::kAllRequestModes) {
    peer->Reply(request, response::kSuccess, NoFields{}, modes_.text().view());
  } else if (request.code() == request::kSetRequestMode) {
    tasks_.Spawn(SetMode(peer, std::move(request)));
  } else {
    tasks_.Spawn(Assign(peer, std::move(request)));
  }
}

sim::Task<> Assignments::CopyModes(Caller& caller, sim::Address master) {
  auto reply = co_await caller.Call({master, request::kAllRequestModes});
  std::optional<ModeTable> modes = Succeeded(reply) ? DecodeModes(reply->ReadBody()) : std::nullopt;
  if (!modes || !options_.is_slave()) co_return;
  modes_.Replace(*std::move(modes));
  (co_await modes_.Save()).IgnoreError();  // The next round tries again.
}

sim::Task<> Assignments::SetMode(PeerPtr peer, Frame request) {
  JsonReader json = request.ReadBody();
  const auto mode = DecodeObject<GroupMode>(
      json, [&](GroupMode& into, std::string_view key) { ReadMode(json, into, key); });
  if (!mode) co_return peer->RefuseAsMalformed(request);
  if (mode->topic.starts_with(topic::kRetryPrefix)) {
    co_return peer->Refuse(request, response::kNoPermission, "a retry topic is always pulled");
  }
  if (metadata_.FindTopic(mode->topic) == nullptr) {
    co_return peer->Refuse(request, response::kNoTopic, "this broker has no such topic");
  }
  if (metadata_.FindGroup(mode->group) == nullptr) {
    co_return peer->Refuse(request, response::kNoGroup, "this broker has no such group");
  }
  host_.Log("request-mode-set", "topic", mode->topic, "group", mode->group, "mode",
            NameOf(mode->mode));
  modes_.Change()[mode->topic][mode->group] = *mode;
  const sim::Status saved = co_await modes_.Save();
  if (!saved.ok()) co_return peer->Refuse(request, response::kSystemError, sim::MessageOf(saved));
  peer->Reply(request, response::kSuccess);
}

GroupMode Assignments::ModeOf(const std::string& topic, const std::string& group) const {
  if (const auto groups = modes_->find(topic); groups != modes_->end()) {
    const auto found = groups->second.find(group);
    if (found != groups->second.end()) return found->second;
  }
  if (topic.starts_with(topic::kRetryPrefix)) return {};
  return {.mode = options_.settings.default_message_request_mode};
}

sim::Task<std::vector<QueueName>> Assignments::QueuesOf(std::string topic) {
  if (client_ == nullptr) {
    client_ = std::make_unique<Client>(host_, ClientSettings{}, options_.nameservers);
  }
  const Client::Topic& known = client_->Watch(topic);
  if (known.readable.empty() || host_.Now() >= stale_at_[topic]) {
    stale_at_[topic] = host_.DeadlineIn(kRouteLife);
    co_await client_->RefreshRoute(topic);
  }
  co_return known.readable;
}

sim::Task<> Assignments::Assign(PeerPtr peer, Frame request) {
  const std::optional<Query> query = DecodeQuery(request.ReadBody());
  if (!query || !IsTopicName(query->topic)) co_return peer->RefuseAsMalformed(request);
  std::vector<QueueName> queues = co_await QueuesOf(query->topic);
  const GroupMode mode = ModeOf(query->topic, query->group);
  auto share = FindShare(*query, mode, std::move(queues), client_ids_(query->group));
  peer->Reply(request, response::kSuccess, NoFields{},
              EncodeShare(std::move(share), mode.mode).view());
}

}  // namespace hotfire::broker
