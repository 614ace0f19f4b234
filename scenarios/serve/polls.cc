#include "hotfire/scenarios/serve/polls.h"

#include <algorithm>

#include "hotfire/broker/pop/messages.h"
#include "hotfire/broker/protocol/codes.h"

namespace hotfire::serve {
namespace {

namespace request = broker::request;
namespace response = broker::response;
using broker::PullHeader;
using sim::Bridge;
using namespace std::chrono_literals;

// A consumer that still has a queue asks again at once, or after a pause of 3 s if a pull failed.
constexpr Duration kNextPoll = 1s;
constexpr Duration kLongestPause = 4s;
// A message that is stored this long after its birth has been held back.
constexpr int64_t kLeastDelayMillis = 500;

Feed FeedOf(std::string_view group, const broker::QueueHeader& queue) {
  return {std::string(group), std::string(queue.topic), queue.queue_id};
}

}  // namespace

void Debt::Add(int64_t count) {
  if (count == 0) return;
  count_ += count;
  since_ = Bridge::Now();
}

void Debt::Pay(int64_t count) { Add(-std::min(count, count_)); }

bool Debt::Stands(Instant oldest) {
  if (since_ <= oldest) count_ = 0;
  return count_ > 0;
}

bool Polls::OnRequest(Frame& request) {
  const int32_t kind = KindOf(request.code());
  if (kind == request::kAck || kind == request::kChangeInvisibleTime) acks_.Pay(1);
  if (kind == request::kBatchAck) acks_.Pay(INT64_MAX);
  if (request.envelope().is_one_way()) return true;
  if (kind == request::kPop) OnPop(request);
  return kind != request::kPull || OnPull(request);
}

bool Polls::OnPull(Frame& request) {
  const auto header = request.Parse<PullHeader>();
  if (!header) return true;
  Cursor& cursor = cursors_[FeedOf(header->group, header->queue)];
  if ((header->sys_flag & PullHeader::kCommits) != 0 && header->commit_offset != cursor.committed) {
    cursor.committed = header->commit_offset;
    cursor.since = Bridge::Now();
  }
  cursor.bounds.next_offset = header->queue_offset;
  cursor.awaited = std::min(cursor.awaited, header->queue_offset);
  // The queue has been with another member meanwhile.
  if (Bridge::Now() > cursor.active + kLongestPause) cursor.rewind.reset();
  const bool suspends = (header->sys_flag & PullHeader::kSuspends) != 0;
  const int32_t opaque = request.envelope().opaque;
  Hold(request, cursor, suspends ? header->suspend_millis : 0);
  if (!cursor.rewind) return true;
  Answer(cursor, response::kPullAgain);
  polls_.erase(opaque);
  return false;
}

void Polls::OnPop(Frame& request) {
  const auto header = request.Parse<broker::PopHeader>();
  if (header) Hold(request, cursors_[FeedOf(header->group, header->queue)], header->poll_time);
}

void Polls::Hold(Frame& request, Cursor& cursor, int64_t millis) {
  const int32_t opaque = request.envelope().opaque;
  cursor.waiting = opaque;
  cursor.owes_poll = false;
  cursor.active = Bridge::Now();
  const std::chrono::milliseconds holds(std::clamp<int64_t>(millis, 0, INT32_MAX));
  polls_.insert_or_assign(
      opaque, Poll{std::move(request), &cursor, cursor.active + holds, pace_.bridge.ahead()});
}

bool Polls::OnReply(std::string_view whole, const Frame& reply) {
  const auto found = polls_.find(reply.envelope().opaque);
  if (found == polls_.end()) return true;
  const int32_t code = reply.code();
  const bool is_empty = code == response::kPullNotFound || code == response::kPollingTimeout;
  if (found->second.cursor != nullptr && is_empty && AskAgain(found->second)) return false;
  const Poll poll = std::move(polls_.extract(found).mapped());
  if (poll.cursor == nullptr) return false;
  Cursor& cursor = *poll.cursor;
  if (cursor.waiting == reply.envelope().opaque) cursor.waiting.reset();
  cursor.active = Bridge::Now();
  cursor.owes_poll = is_empty;
  const int64_t awaited = code == response::kSuccess ? CountAwaited(BodyOf(whole)) : 0;
  if (poll.request.code() == request::kPop) {
    cursor.owes_poll |= awaited > 0;
    acks_.Add(awaited);
    return true;
  }
  const auto bounds = reply.Parse<broker::PullReply>();
  if (!bounds) return true;
  const int64_t asked = std::exchange(cursor.bounds, *bounds).next_offset;
  if (code == response::kSuccess) cursor.start = std::min(asked, cursor.start.value_or(asked));
  if (awaited > 0) {
    cursor.awaited = bounds->next_offset;
    cursor.since = cursor.active;
  }
  return true;
}

// An advance would otherwise wait for the client after every 20 s of its span.
bool Polls::AskAgain(Poll& poll) {
  const Duration ahead = pace_.bridge.ahead();
  const int64_t left = sim::ToMillis(poll.ends - Bridge::Now());
  if (std::exchange(poll.ahead, ahead) == ahead || left <= 0) return false;
  const std::string millis = std::to_string(left);
  if (const auto pull = poll.request.Parse<PullHeader>()) {
    // The client may have committed more since.
    const std::string flags = std::to_string(pull->sys_flag & ~PullHeader::kCommits);
    outlet_.TellServer(
        Rewrite(poll.request, {{"suspendTimeoutMillis", millis}, {"sysFlag", flags}}).view());
  } else {
    const auto real = std::chrono::floor<Duration>(std::chrono::system_clock::now());
    const std::string born = std::to_string(sim::ToMillis(real + ahead));
    outlet_.TellServer(Rewrite(poll.request, {{"pollTime", millis}, {"bornTime", born}}).view());
  }
  return true;
}

// An advance that waited for all that is sent while it runs might never end.
int64_t Polls::CountAwaited(std::string_view records) const {
  int64_t count = 0;
  while (const std::optional<broker::Record> record = broker::TakeRecord(records)) {
    const int64_t stored = record->store_timestamp;
    count +=
        stored <= pace_.advancing_since || stored - kLeastDelayMillis >= record->born_timestamp;
  }
  return count;
}

// The broker's own answer, when it comes, goes no further.
void Polls::Answer(Cursor& cursor, int32_t code) {
  const auto poll = polls_.find(*std::exchange(cursor.waiting, std::nullopt));
  if (poll == polls_.end() || poll->second.cursor != &cursor) return;  // Its opaque was reused.
  poll->second.cursor = nullptr;
  if (cursor.rewind) cursor.bounds.next_offset = *std::exchange(cursor.rewind, std::nullopt);
  cursor.active = Bridge::Now();
  cursor.owes_poll = true;
  const broker::Envelope& asked = poll->second.request.envelope();
  const broker::Envelope envelope{.code = code,
                                  .version = asked.version,
                                  .opaque = asked.opaque,
                                  .flag = broker::Envelope::kResponse,
                                  .binary = asked.binary};
  outlet_.TellClient(Encode(envelope, cursor.bounds).view());
}

bool Polls::OwesCommit(const Feed& feed, const Cursor& cursor, Instant oldest) const {
  return cursor.committed < cursor.awaited && cursor.since > oldest &&
         presence_.CommitsAsItPulls(feed.group);
}

bool Polls::Owes(Instant oldest) {
  const Instant answered = std::max(oldest, Bridge::Now() - kNextPoll);
  return acks_.Stands(oldest) || std::ranges::any_of(cursors_, [&](const auto& entry) {
           const auto& [feed, cursor] = entry;
           return OwesCommit(feed, cursor, oldest) ||
                  (cursor.owes_poll && cursor.active > answered);
         });
}

void Polls::AskForProgress(Instant oldest) {
  for (auto& [feed, cursor] : cursors_) {
    if (cursor.waiting && OwesCommit(feed, cursor, oldest)) Answer(cursor, response::kPullNotFound);
  }
}

bool Polls::Has(const Feed& feed) const {
  return cursors_.contains(feed) ||
         cursors_.contains({feed.group, feed.topic, broker::PopHeader::kAnyQueue});
}

std::vector<std::pair<Feed, int64_t>> Polls::Positions() const {
  std::vector<std::pair<Feed, int64_t>> positions;
  for (const auto& [feed, cursor] : cursors_) {
    const bool is_read = cursor.waiting || Bridge::Now() <= cursor.active + kLongestPause;
    if (is_read && presence_.Consumes(feed.group)) {
      positions.emplace_back(feed, cursor.bounds.next_offset);
    }
  }
  return positions;
}

std::vector<std::pair<Feed, int64_t>> Polls::Starts() const {
  std::vector<std::pair<Feed, int64_t>> starts;
  for (const auto& [feed, cursor] : cursors_) {
    if (cursor.start) starts.emplace_back(feed, *cursor.start);
  }
  return starts;
}

void Polls::Rewind(const Feed& feed, int64_t offset) {
  Cursor& cursor = cursors_[feed];
  cursor.rewind = offset;
  if (cursor.waiting) Answer(cursor, response::kPullAgain);
}

}  // namespace hotfire::serve
