#include "hotfire/model/observed/subscriptions.h"

namespace hotfire::model::observed {
namespace {

std::string_view Trim(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

}  // namespace

Subscriptions::Subscriptions(const Evidence& evidence) : evidence_(evidence) {
  for (Step step = 0; step < evidence.end(); ++step) {
    const Event& event = evidence[step];
    if (event.group != 0) last_seen_[{event.group, event.client}] = step;
    if (event.kind != Kind::kSubscribe) continue;
    Topic& topic = topics_[{event.group, event.topic}];
    topic.members[event.client].push_back(step);
    topic.filters.insert(event.label);
    topic.has_sql |= event.sql;
    topic.starts = std::min(topic.starts, event.from_last ? step : 0);
  }
}

bool Subscriptions::Takes(Name filter, Name tag) const {
  std::string_view rest = evidence_.Text(filter);
  if (rest.empty() || rest == "*") return true;
  while (tag != 0 && !rest.empty()) {
    const std::string_view each = rest.substr(0, rest.find("||"));
    if (Trim(each) == evidence_.Text(tag)) return true;
    rest.remove_prefix(std::min(rest.size(), each.size() + 2));
  }
  return false;
}

Subscriptions::Claim Subscriptions::ClaimOfAll(Topic& topic, Name tag) const {
  const auto [entry, added] = topic.by_tag.try_emplace(tag, Claim::kNone);
  if (!added) return entry->second;
  const auto takers =
      std::ranges::count_if(topic.filters, [&](Name filter) { return Takes(filter, tag); });
  if (takers > 0) entry->second = Claim::kDisputed;
  if (takers == std::ssize(topic.filters)) entry->second = Claim::kOwed;
  return entry->second;
}

bool Subscriptions::Excludes(Name group, const Event& send) {
  const auto found = topics_.find(std::pair(group, send.topic));
  return found != topics_.end() && !found->second.has_sql &&
         ClaimOfAll(found->second, send.label) == Claim::kNone;
}

Subscriptions::Claim Subscriptions::ClaimOf(Name group, Name client, Step send, Step at) {
  const Event& message = evidence_[send];
  const auto found = topics_.find(std::pair(group, message.topic));
  if (found == topics_.end()) return Claim::kOwed;
  Topic& topic = found->second;
  // The history holds no properties to put to an SQL condition.
  if (topic.has_sql || send < topic.starts) return Claim::kNone;
  const Claim claim = ClaimOfAll(topic, message.label);
  if (claim != Claim::kDisputed) return claim;
  // The filters may only have followed one another, so some member must have wanted it then.
  for (const auto& [member, steps] : topic.members) {
    const auto next = std::ranges::upper_bound(steps, at);
    if (next == steps.begin()) continue;
    const Event& subscription = evidence_[next[-1]];
    const bool counts = member == client || client == 0 ||
                        (!subscription.broadcasting && last_seen_[{group, member}] > at);
    if (counts && Takes(subscription.label, message.label)) return Claim::kDisputed;
  }
  return Claim::kNone;
}

}  // namespace hotfire::model::observed
