#include "hotfire/scenarios/observe/notebook.h"

#include <fmt/core.h>

namespace hotfire::scenarios {
namespace {

constexpr size_t kLongestId = 128;
constexpr size_t kLongestFilter = 4'096;
constexpr size_t kBytesOfAName = 64;  // Beside its text.

std::string Shortened(std::string_view text, size_t longest) {
  return fmt::format("{}...{:016x}", text.substr(0, longest - 19), sim::HashBytes(text));
}

std::string IdOfBody(uint64_t body) { return fmt::format("~{:016x}", body); }

}  // namespace

bool Notebook::IsFull() {
  return history.cut_short |= history.events.size() >= kMostEvents || name_bytes_ > kMostNameBytes;
}

Notebook::Name Notebook::Intern(observed::Names& names, std::string_view text, size_t longest) {
  const size_t before = names.size();
  const Name name = text.size() > longest ? names.Add(Shortened(text, longest)) : names.Add(text);
  if (names.size() > before) name_bytes_ += names[name].size() + kBytesOfAName;
  return name;
}

Notebook::Name Notebook::NameOf(std::string_view text, size_t longest) {
  return Intern(history.names, text, longest);
}

Notebook::Name Notebook::IdOf(std::string_view properties, uint64_t body) {
  const std::string_view key = broker::property::Find(properties, broker::property::kUniqueKey);
  return Intern(history.ids, key.empty() ? IdOfBody(body) : key, kLongestId);
}

Notebook::Name Notebook::IdOfStored(std::string_view properties, uint64_t body) {
  Name id = FindId(broker::property::Find(properties, broker::property::kUniqueKey));
  if (id == 0) id = FindId(IdOfBody(body));
  return id != 0 ? id : IdOf(properties, body);
}

Notebook::Name Notebook::FindId(std::string_view key) const {
  return history.ids.Find(key.size() > kLongestId ? Shortened(key, kLongestId) : key);
}

size_t Notebook::Add(Event event) {
  event.at = cluster.world().now();
  event.line = static_cast<uint32_t>(history.events.size() + 1);
  history.events.push_back(event);
  return history.events.size() - 1;
}

void Notebook::Subscribe(Event subscription, std::string_view expression, Source source) {
  subscription.kind = observed::Kind::kSubscribe;
  subscription.broadcasting = broadcasting.contains(subscription.group);
  subscription.orderly |= orderly.contains(subscription.group);
  subscription.sql |= expression.size() > kLongestFilter;
  if (!subscription.sql && expression != "*") {
    subscription.label = NameOf(expression, kLongestFilter);
  }
  const auto [entry, added] = subscriptions_.try_emplace(
      std::tuple(subscription.group, subscription.client, subscription.topic));
  const auto terms = [](const Event& event) {
    return std::tuple(event.label, event.sql, event.broadcasting, event.orderly, event.pop);
  };
  if (entry->second.with_request && source == Source::kPullHeartbeat) return;
  entry->second.with_request = source == Source::kRequest;
  subscription.pop |= !added && history.events[entry->second.position].pop;
  if (added || terms(history.events[entry->second.position]) != terms(subscription)) {
    entry->second.position = Add(subscription);
  }
}

void Notebook::NoteOrderly(Name group, Name client, Name topic) {
  orderly.insert(group);
  const auto known = subscriptions_.find(std::tuple(group, client, topic));
  if (known == subscriptions_.end() || history.events[known->second.position].orderly) return;
  Event subscription = history.events[known->second.position];
  subscription.orderly = true;
  known->second.position = Add(subscription);
}

uint64_t HashOfBody(std::string_view body) { return sim::HashBytes(body) | 1; }

bool IsInternalTopic(std::string_view topic) {
  return topic.starts_with("RMQ_SYS_") || topic.starts_with("rmq_sys_") ||
         topic == broker::topic::kSchedule || topic == broker::topic::kAbandoned;
}

}  // namespace hotfire::scenarios
