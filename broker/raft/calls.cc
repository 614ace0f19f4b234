// The half of a Raft node that asks: for votes as a candidate, and for copies as a leader.
#include <algorithm>

#include "hotfire/broker/raft/raft.h"

namespace hotfire::broker::raft {
namespace {

constexpr size_t kBatchBytes = 256 << 10;

}  // namespace

sim::Task<sim::Status> Node::Propose(std::string command) {
  HOTFIRE_ASSERT(!command.empty());
  if (!leads()) co_return absl::FailedPreconditionError("this node does not lead");
  if (command.size() > kMaxPayloadSize / 2) {
    co_return absl::InvalidArgumentError("the command is over 32 MiB");
  }
  const uint64_t round = round_;
  const uint64_t index = Append(std::move(command));
  while (round == round_ && commit_ < index) co_await changed_.Wait();
  co_return round == round_ ? absl::OkStatus() : absl::UnavailableError("the lead was lost");
}

uint64_t Node::Append(std::string command) {
  log_.Put(log_.last() + 1, {term(), std::move(command)});
  work_.Notify();
  return log_.last();
}

// A node gives itself its vote, and its copy, by syncing.
sim::Task<> Node::KeepSyncing() {
  Progress& self = peers_[options_.index];
  while (true) {
    while (role_ == Role::kFollower || (self.counts && self.matched == log_.last())) {
      co_await work_.Wait();
    }
    const uint64_t round = round_;
    const uint64_t last = log_.last();
    const sim::Status status = co_await log_.Sync();
    if (round != round_) continue;
    if (!status.ok()) {
      Become(Role::kFollower);
      continue;
    }
    self.counts = true;
    self.matched = last;
    work_.Notify();
    role_ == Role::kLeader ? CountCopies() : CountVotes();
  }
}

sim::Instant Node::NextCall(const Progress& peer) const {
  if (role_ == Role::kLeader) return peer.next <= log_.last() ? sim::Instant::min() : peer.due;
  const bool asks = role_ != Role::kFollower && peers_[options_.index].counts && !peer.answered;
  return asks ? peer.due : sim::kNever;
}

sim::Task<> Node::KeepCalling(size_t index) {
  std::unique_ptr<sim::Stream> stream;
  while (true) {
    if (const sim::Instant next = NextCall(peers_[index]); host_.Now() < next) {
      co_await work_.Wait(next);
    } else if (stream == nullptr) {
      const uint64_t round = round_;
      const sim::Instant retry = host_.DeadlineIn(options_.heartbeat);
      auto connected = co_await host_.network().Connect(options_.peers[index], options_.timeout);
      if (connected.ok()) stream = *std::move(connected);
      while (stream == nullptr && round == round_ && host_.Now() < retry) {
        co_await changed_.Wait(retry);
      }
    } else if (!(co_await Call(index, *stream)).ok()) {
      stream.reset();
      // What answers next may be a new process, which has yet to say what it remembers.
      peers_[index].admit_at = 0;
      peers_[index].due = sim::Instant::min();
      co_await host_.Sleep(options_.heartbeat / 10);
    }
  }
}

Request Node::RequestFor(Progress& peer) {
  Request request{.from = static_cast<uint32_t>(options_.index), .term = term()};
  if (role_ != Role::kLeader) {
    request.kind = role_ == Role::kCandidate ? Request::Kind::kVote : Request::Kind::kPreVote;
    request.position = log_.PositionOf(log_.last());
    return request;
  }
  peer.due = host_.DeadlineIn(options_.heartbeat);
  request.note = options_.note;
  request.commit = commit_;
  request.admits = peer.admit_at != 0 && std::min(commit_, peer.matched) >= peer.admit_at;
  if (host_.Now() >= peer.takes_over) {
    host_.Probe<"raft.handed-over">();
    request.hands_over = true;
    peer.takes_over = sim::kNever;
  }
  if (peer.next <= log_.base().index) {
    request.kind = Request::Kind::kSnapshot;
    request.snapshot = log_.snapshot();
  }
  request.position = log_.PositionOf(std::max(peer.next - 1, log_.base().index));
  size_t bytes = 0;
  for (uint64_t index = request.position.index; index < log_.last() && bytes < kBatchBytes;) {
    request.entries.push_back(log_.At(++index));
    bytes += sizeof(Entry) + request.entries.back().command.size();
  }
  return request;
}

sim::Task<sim::Status> Node::Call(size_t index, sim::Stream& stream) {
  const uint64_t round = round_;
  Progress& peer = peers_[index];
  stream.Send(Encode(RequestFor(peer)).view());
  const auto payload = co_await Receive(stream, host_.DeadlineIn(options_.timeout));
  HOTFIRE_CO_TRY(payload.status());
  const std::optional<Reply> reply = DecodeReply(*payload);
  if (!reply) co_return absl::InvalidArgumentError("that is not Raft");
  Observe(reply->term);
  if (round != round_) co_return absl::OkStatus();
  peer.answered = true;
  if (role_ != Role::kLeader) {
    peer.counts = reply->accepted;
    CountVotes();
    co_return absl::OkStatus();
  }
  const bool repeats = !reply->accepted && reply->matched + 1 >= peer.next;
  if (repeats) co_return absl::FailedPreconditionError("it has committed other entries");
  OnAppended(peer, *reply);
  co_return absl::OkStatus();
}

void Node::OnAppended(Progress& peer, const Reply& reply) {
  peer.counts = reply.votes;
  peer.matched = std::min(reply.matched, log_.last());
  peer.next = peer.matched + 1;
  if (reply.votes) {
    peer.admit_at = 0;
  } else if (peer.admit_at == 0) {
    // Its commit shows that we still lead, whatever this learner promised before it forgot.
    peer.admit_at = Append("");
  }
  if (reply.votes && reply.rank > machine_.Rank()) {
    peer.takes_over = std::min(peer.takes_over, host_.DeadlineIn(options_.handover));
  } else {
    peer.takes_over = sim::kNever;
  }
  CountCopies();
}

void Node::CountVotes() {
  if (!IsMajority(std::ranges::count_if(peers_, &Progress::counts))) return;
  if (role_ == Role::kPreCandidate) return Stand();
  Become(Role::kLeader);
  host_.Probe<"raft.elected">();
  host_.Log("raft-leader", "term", term());
  leader_ = options_.index;
  leader_note_ = options_.note;
  first_of_term_ = Append("");
}

void Node::CountCopies() {
  for (const Progress& peer : peers_) {
    // An entry of an earlier term is committed only by one of this term.
    if (peer.matched <= commit_ || peer.matched < first_of_term_) continue;
    const auto holds = [&](const Progress& each) {
      return each.counts && each.matched >= peer.matched;
    };
    if (IsMajority(std::ranges::count_if(peers_, holds))) CommitTo(peer.matched);
  }
}

}  // namespace hotfire::broker::raft
