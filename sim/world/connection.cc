#include "hotfire/sim/world/connection.h"

#include <algorithm>

#include "hotfire/sim/world/node.h"
#include "hotfire/sim/world/prefetch.h"
#include "hotfire/sim/world/virtual_network.h"
#include "hotfire/sim/world/virtual_stream.h"

namespace hotfire::sim {

using namespace std::chrono_literals;

Duration Link::DrawStall(Random& random) const {
  // Linux's least timeout, doubled with each loss. The last try gets through, so that time passes.
  constexpr int kMostLosses = 8;
  Duration stall = 0us;
  for (int losses = 0; losses < kMostLosses && random.Happens(loss); ++losses) {
    stall += 200ms * (1 << losses);
  }
  return stall;
}

Pipe::Pipe(Connection& connection, const Link& link, Direction direction, Random random)
    : wires_(connection.wires_),
      tap_(connection.tap_.get()),
      connection_(connection),
      link_(link),
      random_(random),
      direction_(direction) {
  arrival_.Calls<&Pipe::Arrive>(*this);
}

Pipe& Pipe::reverse() const {
  return connection_.pipes_[direction_ == Direction::kToServer ? 1 : 0];
}

void Pipe::Send(std::string_view bytes) {
  if (tap_) bytes = tap_->OnSend(direction_, bytes);
  if (bytes.empty()) return;
  wires_.scheduler.Record(link_.from->id(), EventKind::kSend, HashBytes(bytes));
  if (consumed_ > 0 && consumed_ >= bytes_.size() - consumed_) {
    bytes_.DropFront(consumed_);
    arrived_ -= std::exchange(consumed_, 0);
  }
  bytes_.Append(bytes);
  ShowReceived();

  constexpr size_t kLargestSegment = 64 << 10;
  for (size_t left = bytes.size(); left > 0;) {
    size_t size = std::min(left, kLargestSegment);
    if (random_.Happens(wires_.options.split)) size = 1 + random_.Below(size);
    Transmit(size, Ending::kNone);
    left -= size;
  }
}

void Pipe::End(Ending ending) {
  if (was_reset_) return;
  was_reset_ = ending == Ending::kReset;
  Transmit(0, ending);
}

void Pipe::Transmit(size_t size, Ending ending) {
  Scheduler& scheduler = wires_.scheduler;
  const bool idle = next_segment_ == segments_.size();
  if (idle) {
    segments_.clear();
    next_segment_ = 0;
  } else if (next_segment_ * 2 >= segments_.size()) {
    segments_.erase(segments_.begin(), segments_.begin() + std::exchange(next_segment_, 0));
  }
  Duration arrival = scheduler.now() + link_.DrawLatency(wires_.options, random_);
  if (!idle) arrival = std::max(arrival, segments_.back().arrival);
  arrival += Duration(size * 1'000'000 / link_.bytes_per_second);
  segments_.emplace_back(arrival, static_cast<uint32_t>(size), ending);
  if (idle) ArriveIn(arrival - scheduler.now());
}

void Pipe::ArriveIn(Duration delay) {
  wires_.scheduler.Wake(arrival_, wires_.packets, delay, random_);
}

void Pipe::PrefetchArrival(const void* target) {
  const Pipe& pipe = *static_cast<const Pipe*>(target);
  Prefetch<sizeof(VirtualStream)>(pipe.reader_);
  PrefetchTarget(pipe.reading_task_);
  Prefetch<128>(pipe.link_.to);
  Prefetch<128>(pipe.bytes_.view().data());
  Prefetch<sizeof(Pipe)>(&pipe.reverse());  // For the answer.
}

void Pipe::Arrive() {
  Scheduler& scheduler = wires_.scheduler;
  const Duration now = scheduler.now();
  if (!link_.open) {
    if (held_since_ < 0us) held_since_ = now;
    return;
  }
  held_since_ = -1us;
  Ending ending = Ending::kNone;
  const size_t arrived_before = arrived_;
  for (; next_segment_ < segments_.size(); ++next_segment_) {
    const Segment& segment = segments_[next_segment_];
    if (segment.arrival > now) {
      ArriveIn(segment.arrival - now);
      break;
    }
    arrived_ += segment.size;
    ending = std::max(ending, segment.ending);
  }
  scheduler.Record(link_.to->id(), EventKind::kArrive, arrived_ - arrived_before);

  if (reader_ == nullptr) {  // No such connection any more, which is how half-open ones end.
    consumed_ = arrived_;
    return reverse().End(Ending::kReset);
  }
  ShowReceived();
  if (ending == Ending::kReset) return reader_->Fail(absl::UnavailableError("connection reset"));
  if (ending == Ending::kClose) {
    reader_->read_failure_.Update(absl::OutOfRangeError("end of stream"));
  }
  WakeWriterIfClear();
  if (reader_->reader_ != nullptr && reader_->reader_satisfied()) {
    scheduler.HandOver(*reader_->reader_, link_.to->lane_);  // May destroy this.
  }
}

void Pipe::ShowReceived() {
  if (reader_ != nullptr) reader_->received_ = {bytes_.data() + consumed_, arrived_ - consumed_};
}

void Pipe::Consume(size_t count) {
  consumed_ += count;
  // An idle pipe holds no pooled buffer, so that busy ones share the few that are in the cache.
  if (consumed_ == bytes_.size() && bytes_.capacity() <= Pool::kLargest) {
    bytes_ = Buffer();
    consumed_ = arrived_ = 0;
  }
  if (tap_) tap_->OnConsume(direction_, count);
  WakeWriterIfClear();
}

bool Pipe::congested() const {
  size_t taken = consumed_;
  if (reader_ != nullptr && reader_->reader_ != nullptr) {
    taken += std::min(reader_->wanted_, arrived_ - consumed_);
  }
  return bytes_.size() - taken > wires_.options.window;
}

void Pipe::WakeWriterIfClear() {
  if (writer_ != nullptr && writer_->writable_.has_waiters() && !congested()) {
    writer_->writable_.Notify();
  }
}

void Pipe::Retransmit() {
  if (arrival_.pending() || !link_.open) return;
  if (held_since_ < 0us) {
    // A writer that faces a full window keeps probing it, and so learns that the reader is gone.
    if (reader_ == nullptr && !was_reset_ && congested()) Transmit(0, Ending::kNone);
    return;
  }
  if (writer_died_) {
    const bool resets = std::exchange(was_reset_, false);
    DropInFlight();
    if (resets) End(Ending::kReset);
    return;
  }
  // The sender has been backing off, so its next try is some way off.
  const Duration backoff = std::min<Duration>(wires_.scheduler.now() - held_since_, 1s);
  ArriveIn(random_.Between(0us, backoff));
}

void Pipe::DropInFlight() {
  bytes_.Truncate(arrived_);
  segments_.clear();
  next_segment_ = 0;
  held_since_ = -1us;
  arrival_.Cancel();
}

Connection::Connection(Wires& wires, const Link& out, const Link& back, Random random,
                       std::unique_ptr<StreamTap> tap)
    : wires_(wires),
      tap_(std::move(tap)),
      pipes_{Pipe(*this, out, Direction::kToServer, random.Fork(1)),
             Pipe(*this, back, Direction::kToClient, random.Fork(2))} {
  wires.connections.PushBack(*this);
}

Connection::Ends Connection::Open(Wires& wires, const Link& out, const Link& back, Address client,
                                  Address server, Random random, std::unique_ptr<StreamTap> tap) {
  auto& [to_server, to_client] = (new Connection(wires, out, back, random, std::move(tap)))->pipes_;
  return {std::make_unique<VirtualStream>(to_client, to_server, server),
          std::make_unique<VirtualStream>(to_server, to_client, client)};
}

bool Connection::Involves(const Node& node) const {
  return pipes_[0].link_.from == &node || pipes_[0].link_.to == &node;
}

void Connection::Refresh(const VirtualNetwork& network) {
  for (Pipe& pipe : pipes_) {
    pipe.link_ = network.LinkBetween(*pipe.link_.from, *pipe.link_.to);
    pipe.writer_died_ |= !pipe.link_.from->powered();
    pipe.Retransmit();
  }
}

void Connection::Sever() {
  for (Pipe& pipe : pipes_) {
    pipe.DropInFlight();
    pipe.was_reset_ = true;
    if (pipe.reader_ != nullptr) pipe.reader_->Fail(absl::UnavailableError("connection reset"));
  }
}

}  // namespace hotfire::sim
