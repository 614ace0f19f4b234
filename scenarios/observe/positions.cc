#include "hotfire/scenarios/observe/positions.h"

#include <ranges>

namespace hotfire::scenarios {

using observed::Kind;

size_t Positions::Add(Kind kind, Event place) {
  place.kind = kind;
  return notebook_.Add(place);
}

void Positions::Seek(Cursor& cursor, const Event& place) {
  Add(Kind::kSeek, place);
  cursor = {.expected = place.offset};
}

void Positions::OnPull(const Event& place) {
  const auto cursor = cursors_.find(KeyOf(place, place.client));
  if (cursor != cursors_.end() && cursor->second.unconfirmed != place.offset) {
    cursor->second.unconfirmed = -1;
  }
}

void Positions::OnPulled(const Event& place, std::span<const Event> deliveries, int64_t next,
                         bool pushes) {
  Cursor& cursor = cursors_[KeyOf(place, place.client)];
  if (pushes && cursor.unconfirmed == place.offset) {
    for (size_t each = cursor.begin; each < cursor.end; ++each) notebook_.Strike(each);
  } else if (cursor.expected != place.offset) {
    Seek(cursor, place);
  }
  const size_t begin = notebook_.history.events.size();
  int64_t reached = place.offset;
  for (const Event& delivery : deliveries) {
    notebook_.Add(delivery);
    reached = std::max(reached, delivery.offset + 1);
  }
  if (next > reached) {
    Event skip = place;
    skip.offset = next;
    Add(Kind::kSkip, skip);
  }
  cursor = {next, place.offset, begin, notebook_.history.events.size()};
  if (next < place.offset) cursor = {};
}

std::optional<size_t> Positions::OnCommit(const Event& place, NodeId server) {
  Committed& last = commits_[KeyOf(place, 0)];
  if (last.stands && last.offset == place.offset && last.client == place.client &&
      last.server == server) {
    return std::nullopt;
  }
  Cursor& cursor = cursors_[KeyOf(place, place.client)];
  if (place.offset > cursor.unconfirmed) cursor.unconfirmed = -1;
  if (place.offset > cursor.expected || place.offset < std::max(last.offset, last.answered)) {
    Seek(cursor, place);
  }
  last = {.offset = place.offset, .client = place.client, .server = server, .stands = true};
  return Add(Kind::kCommit, place);
}

void Positions::OnCommitRefused(size_t position) {
  Event& commit = notebook_.history.events[position];
  commit.result = observed::Result::kUnknown;
  commits_[KeyOf(commit, 0)].stands = false;
}

void Positions::OnAnswer(const Event& place, NodeId server) {
  Committed& last = commits_[KeyOf(place, 0)];
  Event answer = place;
  answer.other_replica = last.offset >= 0 && last.server != server;
  Add(Kind::kQuery, answer);
  last.answered = std::max(last.answered, place.offset);
  last.stands &= last.offset == place.offset;
  // The client may have given the queue up, and be taking it afresh.
  if (const auto cursor = cursors_.find(KeyOf(place, place.client)); cursor != cursors_.end()) {
    cursor->second.unconfirmed = -1;
  }
}

void Positions::OnAcknowledged(const Event& send, NodeId server) {
  Extent& extent = extents_[KeyOf(send, 0)];
  extent.is_short |= send.offset < extent.acknowledged;
  extent.acknowledged = std::max(extent.acknowledged, send.offset + 1);
  extent.server = server;
  extent.noted = -1;
}

// It has had a moment to act on its election, and nothing has struck it since.
bool Positions::HasTakenOver(NodeId server) const {
  const model::History& run = notebook_.cluster.recorder().history();
  const auto elections = std::views::reverse(run.elections);
  const auto election = std::ranges::find(elections, server, &model::Election::node);
  const Duration settled = notebook_.cluster.world().now() - std::chrono::seconds(2);
  if (election == elections.end() || election->learned > settled) return false;
  return std::ranges::none_of(run.disturbances, [&](const model::Disturbance& span) {
    return span.node == server && span.kind != model::Disturbance::Kind::kNetwork &&
           span.to > election->learned;
  });
}

void Positions::OnEnd(const Event& place, int64_t end, NodeId server) {
  Event shown{.offset = end, .queue = place.queue, .topic = place.topic, .broker = place.broker};
  const auto found = extents_.find(KeyOf(shown, 0));
  if (found == extents_.end()) return;
  Extent& extent = found->second;
  const bool was_short = std::exchange(extent.is_short, end < extent.acknowledged);
  if (!was_short && !extent.is_short) return;
  // A client may ask in a tight loop.
  const Duration now = notebook_.cluster.world().now();
  if (end == extent.noted && now - extent.noted_at < std::chrono::seconds(1)) return;
  extent.noted = end;
  extent.noted_at = now;
  shown.other_replica = extent.server != server && HasTakenOver(server);
  Add(Kind::kQueueEnd, shown);
}

}  // namespace hotfire::scenarios
