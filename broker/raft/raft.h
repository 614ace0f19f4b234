// One node of a Raft group of fixed membership, which applies the same commands in the same order
// to each node's state machine. It knows nothing of brokers.
//
//   raft::Node node(host, {.peers = peers, .index = 0, .port = 9879}, machine);
//   HOTFIRE_CO_TRY(co_await node.Start());
//   if (node.leads()) HOTFIRE_CO_TRY(co_await node.Propose("a command"));
//
// Pre-votes keep a node that is cut off from deposing a sound leader, and a leader that does not
// hear from a majority resigns. A node that has lost its disk takes no part in elections or commits
// until the others have committed an entry without it, and it holds that entry. So committed
// entries are safe unless the logs of a majority are empty at once, which looks like a first start.
#pragma once

#include "hotfire/broker/raft/log.h"
#include "hotfire/sim/runtime/network.h"
#include "hotfire/sim/runtime/task_group.h"

namespace hotfire::broker::raft {

class StateMachine {
 public:
  virtual ~StateMachine() = default;

  virtual void Apply(uint64_t index, std::string_view command) = 0;
  // A snapshot travels whole, so it must stay well under kMaxPayloadSize.
  virtual std::string Snapshot() const = 0;
  virtual void Restore(std::string_view snapshot) = 0;
  // How fit this node is to lead. A leader hands over to a follower that stays fitter than itself.
  virtual uint64_t Rank() const { return 0; }
};

struct Options {
  std::vector<sim::Address> peers;  // Every node's, in the same order on all of them.
  size_t index = 0;
  uint16_t port = 0;
  std::string note;  // What its followers know of it while it leads.
  std::string path = "raft/log";

  sim::Duration heartbeat = std::chrono::seconds(1);
  sim::Duration timeout = std::chrono::seconds(3);  // A follower waits up to twice this.
  sim::Duration handover = std::chrono::seconds(10);
  uint64_t snapshot_every = 256;  // Entries.
};

class Node {
 public:
  Node(sim::Host& host, Options options, StateMachine& machine);

  // Restores the machine, and works until it is destroyed. Fails if it cannot listen or read its
  // log, or if that is damaged and there is no other node.
  sim::Task<sim::Status> Start();

  // Whether it leads, and has applied all that earlier leaders committed. Another may have been
  // elected since it last heard from a majority.
  bool leads() const { return role_ == Role::kLeader && commit_ >= first_of_term_; }
  uint64_t term() const { return log_.ballot().term; }
  bool votes() const { return log_.ballot().standing == Standing::kVoter; }
  std::optional<size_t> leader() const { return leader_; }
  const std::string& leader_note() const { return leader_note_; }
  // Notified when the role changes or the machine advances.
  sim::Signal& changed() { return changed_; }

  // Waits until the command, which is not empty, has been applied here. Fails with
  // kFailedPrecondition unless it leads, and with kUnavailable if it stops leading first, in which
  // case the command may yet be applied.
  sim::Task<sim::Status> Propose(std::string command);

 private:
  enum class Role { kFollower, kPreCandidate, kCandidate, kLeader };

  // What this node knows of another, in its present role.
  struct Progress {
    bool answered = false;  // Since the last check of the quorum, or in this election.
    bool counts = false;    // It voted for us, or is a voter that follows us.
    uint64_t next = 0;
    uint64_t matched = 0;
    uint64_t admit_at = 0;  // The entry that a learner must see committed.
    sim::Instant due = sim::Instant::min();
    sim::Instant takes_over = sim::kNever;
  };

  // raft.cc: roles, and the answers to requests.
  bool IsMajority(size_t count) const { return count > options_.peers.size() / 2; }
  sim::Instant Soon();
  void SetAlarm(sim::Instant when);
  void Become(Role role);
  void Observe(uint64_t term);
  void Stand();
  void CommitTo(uint64_t index);
  sim::Task<> KeepTime();
  sim::Task<> Accept(std::unique_ptr<sim::Listener> listener);
  sim::Task<> Answer(std::unique_ptr<sim::Stream> stream);
  bool Vote(const Request& request);
  bool Follow(Request& request, uint64_t& matched);

  // calls.cc: what candidates and leaders do.
  sim::Task<> KeepSyncing();
  sim::Task<> KeepCalling(size_t index);
  sim::Instant NextCall(const Progress& peer) const;
  Request RequestFor(Progress& peer);
  sim::Task<sim::Status> Call(size_t index, sim::Stream& stream);
  void OnAppended(Progress& peer, const Reply& reply);
  void CountVotes();
  void CountCopies();
  uint64_t Append(std::string command);

  static sim::Task<sim::StatusOr<std::string>> Receive(sim::Stream& stream, sim::Instant deadline);

  sim::Host& host_;
  Options options_;
  StateMachine& machine_;
  Log log_;

  Role role_ = Role::kFollower;
  uint64_t round_ = 0;  // Counts changes of role, so that late news of an earlier one is ignored.
  std::optional<size_t> leader_;
  std::string leader_note_;
  const sim::Stream* leader_stream_ = nullptr;
  sim::Instant leader_heard_;
  sim::Instant alarm_ = sim::kNever;
  uint64_t commit_ = 0;
  uint64_t first_of_term_ = 0;
  std::vector<Progress> peers_;  // Its own entry is for what it has synced.

  sim::Signal alarm_moved_;
  sim::Signal work_;
  sim::Signal changed_;
  sim::TaskGroup tasks_;
};

}  // namespace hotfire::broker::raft
