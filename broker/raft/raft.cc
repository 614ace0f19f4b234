#include "hotfire/broker/raft/raft.h"

#include <algorithm>

#include "hotfire/broker/remoting/server.h"

namespace hotfire::broker::raft {
namespace {

constexpr sim::Duration kIdleLimit = std::chrono::seconds(60);

}  // namespace

Node::Node(sim::Host& host, Options options, StateMachine& machine)
    : host_(host),
      options_(std::move(options)),
      machine_(machine),
      log_(host, options_.path),
      peers_(options_.peers.size()),
      alarm_moved_(host),
      work_(host),
      changed_(host),
      tasks_(host) {
  HOTFIRE_ASSERT(options_.index < peers_.size());
}

sim::Task<sim::Status> Node::Start() {
  const sim::StatusOr<bool> sound = co_await log_.Open();
  HOTFIRE_CO_TRY(sound.status());
  if (!*sound && peers_.size() == 1) co_return absl::DataLossError(options_.path + " is damaged");
  commit_ = log_.base().index;
  if (commit_ > 0) machine_.Restore(log_.snapshot());
  auto listener = host_.network().Listen(options_.port);
  HOTFIRE_CO_TRY(listener.status());
  alarm_ = Soon();
  tasks_.Spawn(Accept(*std::move(listener)));
  tasks_.Spawn(KeepTime());
  tasks_.Spawn(KeepSyncing());
  for (size_t index = 0; index < peers_.size(); ++index) {
    if (index != options_.index) tasks_.Spawn(KeepCalling(index));
  }
  co_return absl::OkStatus();
}

// For when there is good reason to think that nobody leads. The nodes take turns.
sim::Instant Node::Soon() {
  const sim::Duration turn = options_.heartbeat / 20;
  const auto before = static_cast<int64_t>(options_.index);
  return host_.Now() + turn * before + host_.random().Between(turn / 2, turn);
}

void Node::SetAlarm(sim::Instant when) {
  if (when < std::exchange(alarm_, when)) alarm_moved_.Notify();
}

void Node::Become(Role role) {
  if (role_ == Role::kLeader) host_.Log("raft-resigned", "term", term());
  role_ = role;
  ++round_;
  leader_.reset();
  leader_note_.clear();
  std::ranges::fill(peers_, Progress{.next = log_.last() + 1});
  // A pre-vote disturbs nobody, so it can be tried again sooner.
  const sim::Duration least = role == Role::kPreCandidate ? options_.timeout / 2 : options_.timeout;
  SetAlarm(host_.Now() + host_.random().Between(least, 2 * least));
  work_.Notify();
  changed_.Notify();
}

void Node::Observe(uint64_t term) {
  if (term <= this->term()) return;
  // Only a leader or a vote puts off a follower's own election.
  const sim::Instant alarm = role_ == Role::kFollower ? alarm_ : sim::kNever;
  Become(Role::kFollower);
  SetAlarm(std::min(alarm, alarm_));
  log_.Set({.term = term, .standing = log_.ballot().standing});
}

void Node::Stand() {
  Become(Role::kCandidate);
  log_.Set({term() + 1, static_cast<uint32_t>(options_.index), Standing::kVoter});
  host_.Log("raft-candidate", "term", term());
}

void Node::CommitTo(uint64_t index) {
  if (index <= commit_) return;
  while (commit_ < index) {
    const std::string& command = log_.At(++commit_).command;
    if (!command.empty()) machine_.Apply(commit_, command);
  }
  if (commit_ - log_.base().index >= options_.snapshot_every) {
    host_.Probe<"raft.snapshot-taken">();
    log_.Compact(log_.PositionOf(commit_), machine_.Snapshot());
  }
  changed_.Notify();
}

sim::Task<> Node::KeepTime() {
  while (true) {
    while (host_.Now() < alarm_) co_await alarm_moved_.Wait(alarm_);
    if (role_ != Role::kLeader) {
      const bool learns = log_.ballot().standing == Standing::kLearner;
      Become(learns ? Role::kFollower : Role::kPreCandidate);
      continue;
    }
    size_t heard = 0;
    for (size_t index = 0; index < peers_.size(); ++index) {
      const bool answered = std::exchange(peers_[index].answered, false);
      if (index == options_.index || (answered && peers_[index].counts)) ++heard;
    }
    if (IsMajority(heard)) {
      alarm_ = host_.DeadlineIn(options_.timeout);
    } else {
      host_.Probe<"raft.quorum-lost">();
      Become(Role::kFollower);
    }
  }
}

sim::Task<> Node::Accept(std::unique_ptr<sim::Listener> listener) {
  while (true) tasks_.Spawn(Answer(co_await AcceptPatiently(host_, *listener)));
}

sim::Task<sim::StatusOr<std::string>> Node::Receive(sim::Stream& stream, sim::Instant deadline) {
  HOTFIRE_CO_TRY(co_await stream.Receive(kFrameHeaderSize, deadline));
  const size_t size = LoadInteger<uint32_t>(&stream.received()[4]);
  if (size > kMaxPayloadSize) co_return absl::InvalidArgumentError("that is not Raft");
  HOTFIRE_CO_TRY(co_await stream.Receive(kFrameHeaderSize + size, deadline));
  std::string_view bytes = stream.received();
  const std::optional<std::string_view> found = TakeFrame(bytes);
  if (!found) co_return absl::InvalidArgumentError("that is not Raft");
  std::string payload(*found);
  stream.Consume(kFrameHeaderSize + size);
  co_return payload;
}

sim::Task<> Node::Answer(std::unique_ptr<sim::Stream> stream) {
  while (true) {
    const auto payload = co_await Receive(*stream, host_.DeadlineIn(kIdleLimit));
    std::optional<Request> request = payload.ok() ? DecodeRequest(*payload) : std::nullopt;
    if (!request || request->from >= peers_.size() || request->from == options_.index) break;
    Reply reply;
    if (request->kind != Request::Kind::kPreVote) Observe(request->term);
    if (request->kind == Request::Kind::kPreVote || request->kind == Request::Kind::kVote) {
      reply.accepted = request->term >= term() && Vote(*request);
    } else if (request->term == term()) {
      leader_stream_ = stream.get();
      reply.accepted = Follow(*request, reply.matched);
    }
    reply.term = term();
    reply.votes = votes();
    reply.rank = machine_.Rank();
    if (request->hands_over && reply.accepted && votes()) Stand();
    if (!(co_await log_.Sync()).ok()) break;
    stream->Send(Encode(reply).view());
  }
  if (leader_stream_ != stream.get()) co_return;
  leader_stream_ = nullptr;
  if (role_ != Role::kFollower || !leader_) co_return;
  // Its process has probably ended. If not, the others refuse the pre-vote.
  Become(Role::kFollower);
  SetAlarm(Soon());
}

bool Node::Vote(const Request& request) {
  const Ballot ballot = log_.ballot();
  const bool founds = ballot.standing == Standing::kBlank && request.position == Position();
  if (!(founds || votes()) || request.position < log_.PositionOf(log_.last())) return false;
  if (request.kind == Request::Kind::kPreVote) {
    const bool led = leader_ && host_.Now() < leader_heard_ + options_.timeout;
    return role_ != Role::kLeader && !led;
  }
  if (ballot.vote != Ballot::kNobody && ballot.vote != request.from) return false;
  log_.Set({ballot.term, request.from, Standing::kVoter});
  if (!leader_) Become(Role::kFollower);
  return true;
}

bool Node::Follow(Request& request, uint64_t& matched) {
  if (role_ != Role::kFollower) Become(Role::kFollower);
  leader_ = request.from;
  leader_note_ = request.note;
  leader_heard_ = host_.Now();
  alarm_ = leader_heard_ + host_.random().Between(options_.timeout, 2 * options_.timeout);
  if (!votes()) log_.Set({term(), request.from, Standing::kLearner});

  if (request.kind == Request::Kind::kSnapshot && request.position.index > commit_) {
    host_.Probe<"raft.snapshot-installed">();
    log_.Compact(request.position, std::move(request.snapshot));
    commit_ = request.position.index;
    machine_.Restore(log_.snapshot());
    changed_.Notify();
  }
  matched = commit_;
  if (!log_.Holds(request.position)) return false;
  uint64_t index = request.position.index;
  for (Entry& entry : request.entries) {
    if (log_.Holds({entry.term, ++index})) continue;
    // Only another group's leader, or one that a majority of lost disks elected, could ask this.
    if (index <= commit_) return false;
    if (index <= log_.last()) host_.Probe<"raft.entries-replaced">();
    log_.Put(index, std::move(entry));
  }
  matched = index;
  CommitTo(std::min(request.commit, index));
  if (request.admits && !votes()) {
    host_.Probe<"raft.learner-admitted">();
    host_.Log("raft-admitted", "term", term());
    log_.Set({term(), request.from, Standing::kVoter});
  }
  return true;
}

}  // namespace hotfire::broker::raft
