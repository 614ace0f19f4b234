#include "hotfire/scenarios/observe/positions.h"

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

}  // namespace hotfire::scenarios
