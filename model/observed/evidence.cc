#include "hotfire/model/observed/evidence.h"

namespace hotfire::model::observed {
namespace {

bool IsStaged(const Event& send) {
  return send.transaction || send.delay_level > 0 || send.delay != kNoTime;
}

Duration DueTimeOf(const Event& send, const Contract& contract) {
  if (send.delay_level > 0) return send.at + contract.DelayOf(send.delay_level) - kClockSlack;
  if (send.delay == kNoTime) return Duration::min();
  return send.at + send.delay - contract.timer_precision - kClockSlack;
}

}  // namespace

Evidence::Evidence(const History& history)
    : history(history), messages(history.ids.size()), links(history.events.size()) {
  for (Step step = 0; step < end(); ++step) {
    const Event& event = history.events[step];
    kinds_[static_cast<size_t>(event.kind)] = true;
    has_sql |= event.sql;
    timed |= event.at != history.events.front().at;
    if (event.kind == Kind::kSend) AddSend(step);
    if (event.kind == Kind::kDeleteTopic) deleted.insert(event.topic);
    if (event.broadcasting) broadcasting_.insert(event.group);
    if (event.kind == Kind::kEndTransaction && event.result == Result::kCommit) {
      Message& message = messages[event.id];
      message.committed = std::min(message.committed, step);
      ++message.commits;
    }
  }
  for (Step step = 0; step < end(); ++step) Link(step);
}

void Evidence::AddSend(Step step) {
  const Event& send = history.events[step];
  Message& message = messages[send.id];
  message.first = std::min(message.first, step);
  const Event& first = history.events[message.first];
  const bool other_body = first.body != send.body && first.body != 0 && send.body != 0;
  message.ambiguous |= first.topic != send.topic || other_body || IsDerived(send.topic) ||
                       history.ids[send.id].starts_with('~');
  if (send.result == Result::kOk) message.acked = std::min(message.acked, step);
  if (send.result != Result::kRejected) ++message.attempts;
  message.due = std::min(message.due, DueTimeOf(send, history.BrokerOf(send.broker).contract));
  message.transaction &= send.transaction;
  message.staged |= IsStaged(send);
}

void Evidence::Link(Step step) {
  const Event& event = history.events[step];
  Links& link = links[step];
  link.queue = QueueOf(event);
  if (event.kind == Kind::kSend && event.result == Result::kOk && link.queue != kNone) {
    queues[link.queue].acked.push_back(step);
  }
  link.reader = ReaderOf(event);
  if (link.reader == kNone) return;
  readers[link.reader].orderly |= event.orderly;
  readers[link.reader].pops |= event.pop;
  if (const Name topic = TopicOf(event); reads_.emplace(link.reader, topic).second) {
    readers_of[topic].push_back(link.reader);
  }
  const Message& message = messages[event.id];
  if (event.kind == Kind::kConsumed && message.first != kNone) {
    with_results_.emplace(event.group, history.events[message.first].topic);
  }
  // An event that names only its message is about the queue which acknowledged that.
  const bool borrows = link.queue == kNone && message.acked < step;
  const std::tuple key(link.reader, borrows ? links[message.acked].queue : link.queue,
                       event.client);
  if (event.kind == Kind::kQuery) answers_[key] = step;
  if (event.kind == Kind::kSeek) {
    seeks_[key] = step;
    const auto answer = answers_.extract(key);
    if (answer && history.events[answer.mapped()].offset == event.offset) {
      link.answer = answer.mapped();
    }
  }
  if (const auto seek = seeks_.find(key); seek != seeks_.end()) link.seek = seek->second;
}

uint32_t Evidence::QueueOf(const Event& event) {
  const Name topic = TopicOf(event);
  if (event.offset < 0 || topic == 0 || deleted.contains(topic)) return kNone;
  // These offsets are those of a queue that the event does not name.
  if (event.kind == Kind::kSend && (IsStaged(event) || IsDerived(topic))) return kNone;
  if (event.retries > 0 && !IsDerived(topic)) return kNone;
  if (event.kind == Kind::kSend && event.result == Result::kRejected) return kNone;
  const auto [entry, added] =
      queue_ids_.try_emplace(std::tuple(event.broker, topic, event.queue), queues.size());
  if (added) queues.push_back({event.broker, topic, event.queue});
  return entry->second;
}

uint32_t Evidence::ReaderOf(const Event& event) {
  if (event.group == 0 || event.kind == Kind::kReset) return kNone;
  const bool broadcasting = broadcasting_.contains(event.group);
  if (broadcasting && event.client == 0) return kNone;
  const Name client = broadcasting ? event.client : 0;
  const auto [entry, added] =
      reader_ids_.try_emplace(std::pair(event.group, client), readers.size());
  if (added) readers.push_back({event.group, client, broadcasting});
  return entry->second;
}

Step Evidence::StepOf(const Event& event) const {
  const auto found = std::ranges::lower_bound(history.events, event.place(), {}, &Event::place);
  return static_cast<Step>(found - history.events.begin());
}

Name Evidence::TopicOf(const Event& event) const {
  const Step first = messages[event.id].first;
  return event.topic != 0 || first == kNone ? event.topic : history.events[first].topic;
}

bool Evidence::HasResults(Name group, Name id) const {
  const Step first = messages[id].first;
  return first != kNone && with_results_.contains(std::pair(group, history.events[first].topic));
}

}  // namespace hotfire::model::observed
