#include "hotfire/scenarios/cluster/raft_watch.h"

#include "hotfire/broker/raft/messages.h"

namespace hotfire::scenarios {
namespace {

namespace raft = broker::raft;
using Kind = model::Pledge::Kind;

// A connection carries one request at a time, and each send is a whole frame.
class RaftWatch final : public sim::StreamTap {
 public:
  RaftWatch(Recorder& recorder, NodeId caller, NodeId callee)
      : recorder_(recorder), caller_(caller), callee_(callee) {}

  std::string_view OnSend(sim::Direction direction, std::string_view bytes) override {
    const std::string_view payload = bytes.substr(raft::kFrameHeaderSize);
    if (direction == sim::Direction::kToServer) {
      request_ = raft::DecodeRequest(payload).value();
      OnRequest();
      return bytes;
    }
    const raft::Reply reply = raft::DecodeReply(payload).value();
    if (reply.accepted) OnAccepted();
    if (reply.votes && !std::exchange(votes_, true)) Note(Kind::kMayVote, callee_, read_, {});
    return bytes;
  }

  void OnConsume(sim::Direction direction, size_t /*count*/) override {
    if (direction == sim::Direction::kToServer) read_ = recorder_.now();
  }

 private:
  void Note(Kind kind, NodeId node, Duration decided, raft::Position entry) {
    recorder_.history().pledges.push_back(
        {kind, decided, recorder_.now(), node, caller_, request_.term, {entry.term, entry.index}});
  }

  void OnRequest() {
    using enum raft::Request::Kind;
    if (request_.kind == kVote) Note(Kind::kVotes, caller_, recorder_.now(), request_.position);
    if (request_.kind >= kAppend && std::exchange(led_, request_.term) != request_.term)
      Note(Kind::kLeads, caller_, recorder_.now(), {});
  }

  void OnAccepted() {
    using enum raft::Request::Kind;
    if (request_.kind == kVote) Note(Kind::kVotes, callee_, read_, request_.position);
    if (request_.kind == kPreVote) Note(Kind::kWouldVote, callee_, read_, request_.position);
    // The next heartbeat follows on from what this request brought.
    if (request_.kind >= kAppend && request_.position.index <= request_.commit &&
        std::exchange(held_, request_.position) != request_.position)
      Note(Kind::kKeeps, callee_, read_, request_.position);
  }

  Recorder& recorder_;
  NodeId caller_;
  NodeId callee_;
  raft::Request request_;
  Duration read_{0};
  // The latest that were noted, which heartbeats repeat.
  uint64_t led_ = 0;
  raft::Position held_;
  bool votes_ = false;
};

}  // namespace

std::unique_ptr<sim::StreamTap> WatchRaft(Recorder& recorder, NodeId caller, NodeId callee) {
  return std::make_unique<RaftWatch>(recorder, caller, callee);
}

}  // namespace hotfire::scenarios
