#include "hotfire/scenarios/serve/clients.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/broker/protocol/record.h"
#include "hotfire/scenarios/serve/setup.h"

namespace hotfire::serve {
namespace {

using scenarios::NodeId;
using sim::Bridge;
using namespace std::chrono_literals;

// For what a client sent without waiting just before it asked for an advance.
constexpr Duration kLeadIn = 20ms;
constexpr Duration kPromptInterval = 200ms;
constexpr Duration kPromptSpan = 5s;

// As often as the Java client renews its locks, or as the brokers' settings need.
Duration RenewalOf(const scenarios::Plan& plan, const scenarios::Cluster& cluster) {
  Duration period = 20s;
  for (const scenarios::PlannedNode& node : cluster.planned()) {
    if (node.kind != scenarios::NodeKind::kBroker) continue;
    period = std::min<Duration>(period, BrokerSettingsOf(plan, node).channel_expired_timeout / 3);
  }
  return std::max<Duration>(period, 1s);
}

}  // namespace

Clients::Clients(const scenarios::Plan& plan, scenarios::Cluster& cluster,
                 scenarios::Observer& observer, Bridge& bridge, sim::Host& control)
    : plan_(plan),
      cluster_(cluster),
      observer_(observer),
      bridge_(bridge),
      control_(control),
      pace_{bridge},
      renewal_(RenewalOf(plan, cluster)),
      prompt_span_(kPromptSpan),
      stirred_(control),
      news_(cluster.node(AppOf(cluster)).host()),
      advancing_(control) {}

sim::Task<> Clients::Run(sim::Host& host) {
  sim::TaskGroup tasks(host);
  tasks.Spawn(KeepPrompting(host));
  admit_ = [&](std::unique_ptr<Bridge::Socket> socket, NodeId server) {
    tasks.Spawn(Carry(host, std::move(socket), server));
  };
  const absl::Cleanup refuse = [this] { admit_ = nullptr; };
  co_await host.stopping().Wait();
}

void Clients::Admit(std::unique_ptr<Bridge::Socket> socket, NodeId server) {
  if (admit_) admit_(std::move(socket), server);
}

sim::Task<> Clients::Carry(sim::Host& host, std::unique_ptr<Bridge::Socket> socket, NodeId server) {
  const auto session = sessions_.emplace(sessions_.end(), *this, host, std::move(socket), server);
  const absl::Cleanup forget = [&] {
    KeepStarts(*session);
    sessions_.erase(session);
  };
  co_await session->Run(AddressOf(cluster_, server));
}

void Clients::NoteWrite(NodeId server, std::string_view topic, int32_t queue) {
  if (queue < 0 || !broker::IsTopicName(topic)) return;
  auto queues = written_.find(topic);
  if (queues == written_.end()) queues = written_.try_emplace(std::string(topic)).first;
  const Place place(cluster_.planned()[server].group, queue);
  if (queues->second.contains(place)) return;
  queues->second[place] = Bridge::Now();
  news_.Notify();
}

// Whether the consumer has lately come to want a queue that nobody in its group polls.
bool Clients::Lags(const Session& session, const broker::Heartbeat::Consumer& consumer,
                   Instant oldest) {
  for (const broker::Subscription& subscription : consumer.subscriptions) {
    const auto queues = written_.find(subscription.topic);
    if (queues == written_.end()) continue;
    for (const auto& [place, written] : queues->second) {
      const auto [shard, queue] = place;
      if (shard != ShardOf(session)) continue;
      if (std::max(written, session.presence().subscribed()) <= oldest) continue;
      const Feed feed{consumer.group, subscription.topic, queue};
      const auto polls = [&](Session& any) {
        return ShardOf(any) == shard && any.polls().Has(feed);
      };
      if (std::ranges::none_of(sessions_, polls)) return true;
    }
  }
  return false;
}

std::vector<std::pair<Session*, std::string>> Clients::Laggards(Instant oldest) {
  std::vector<std::pair<Session*, std::string>> laggards;
  for (Session& session : sessions_) {
    for (const broker::Heartbeat::Consumer* consumer : session.presence().PushConsumers()) {
      if (Lags(session, *consumer, oldest)) laggards.emplace_back(&session, consumer->group);
    }
  }
  return laggards;
}

// A consumer finds a new topic at its next rebalance but one, up to 40 s later. The notice that its
// group has changed, which a broker may send at any time, has it rebalance now.
sim::Task<> Clients::KeepPrompting(sim::Host& host) {
  const broker::Envelope notice{.code = broker::request::kConsumersChanged,
                                .flag = broker::Envelope::kOneWay};
  while (true) {
    if (Laggards(Bridge::Now() - prompt_span_).empty()) co_await news_.Wait();
    co_await Bridge::Sleep(host, kPromptInterval);
    for (const auto& [session, group] : Laggards(Bridge::Now() - prompt_span_)) {
      session->TellClient(Encode(notice, broker::GroupHeader{group}).view());
    }
  }
}

sim::Task<> Clients::Advance(Duration span, Duration patience) {
  const sim::Permit lock = co_await advancing_.Lock();
  co_await Bridge::Sleep(control_, kLeadIn);
  observer_.NoteAdvance(span);
  pace_.advancing_since = sim::ToMillis(control_.WallClock());
  prompt_span_ = std::max(patience, kPromptSpan);
  news_.Notify();
  for (Duration left = span; left > 0s;) {
    Renew();
    const Duration next = std::max<Duration>(left - renewal_, 0s);
    while (left > next) {
      co_await Settle(patience);
      left -= co_await bridge_.Skip(control_, left - next, stirred_);
    }
  }
  Renew();
  co_await control_.Sleep(1us);  // For what fell due at the very end to reach its clients.
  co_await Settle(patience);
  pace_.advancing_since = INT64_MAX;
  prompt_span_ = kPromptSpan;
}

void Clients::Renew() {
  for (Session& session : sessions_) session.presence().Renew(session);
}

sim::Task<> Clients::Settle(Duration patience) {
  const Instant began = Bridge::Now();
  Instant asks = began;
  for (Instant now = began;; now = Bridge::Now()) {
    const Instant oldest = now - patience;
    const auto owes = [&](Session& session) { return session.Owes(oldest); };
    if (std::ranges::none_of(sessions_, owes) && Laggards(oldest).empty()) co_return;
    if (now >= asks) {
      for (Session& session : sessions_) session.polls().AskForProgress(oldest);
      asks = now + std::clamp<Duration>((now - began) / 4, 2ms, 100ms);
    }
    co_await Bridge::Wait(control_, stirred_, asks);
  }
}

void Clients::KeepStarts(Session& session) {
  for (auto& [feed, offset] : session.polls().Starts()) {
    int64_t& start = starts_.try_emplace({ShardOf(session), std::move(feed)}, offset).first->second;
    start = std::min(start, offset);
  }
}

Redelivery Clients::Redeliver(std::string_view group, std::string_view topic) {
  for (Session& session : sessions_) KeepStarts(session);
  auto wanted = starts_;
  // A retry is a copy of a message that comes again anyway.
  std::erase_if(wanted, [&](const auto& start) {
    const Feed& feed = start.first.second;
    return (!group.empty() && feed.group != group) ||
           (topic.empty() ? feed.topic.starts_with(broker::topic::kRetryPrefix)
                          : feed.topic != topic);
  });
  if (!wanted.empty()) observer_.NoteReset(group);
  Redelivery redelivery;
  auto idle = wanted;
  for (Session& session : sessions_) {
    for (const auto& [feed, position] : session.polls().Positions()) {
      const auto start = wanted.find({ShardOf(session), feed});
      if (start == wanted.end()) continue;
      idle.erase(start->first);
      if (position <= start->second) continue;
      redelivery.offsets += std::min<int64_t>(position - start->second, INT32_MAX);
      session.polls().Rewind(feed, start->second);
    }
  }
  for (const auto& [key, offset] : idle) redelivery.idle.push_back({key.first, key.second, offset});
  return redelivery;
}

}  // namespace hotfire::serve
