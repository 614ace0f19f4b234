#include "hotfire/scenarios/trace/tracing_tap.h"

#include <deque>

#include "hotfire/broker/protocol/codes.h"
#include "hotfire/scenarios/cluster/cluster.h"
#include "hotfire/scenarios/trace/frame_words.h"

namespace hotfire::scenarios {
namespace {

using reports::Event;
using reports::kNoPlace;
using sim::Direction;

constexpr size_t kUsualFields = 12;

class TracingTap final : public sim::StreamTap {
 public:
  TracingTap(Journal& journal, Recorder& recorder, std::array<NodeId, 2> senders, bool replicates,
             std::unique_ptr<sim::StreamTap> inner)
      : journal_(journal),
        recorder_(recorder),
        senders_(senders),
        replicates_(replicates),
        inner_(std::move(inner)) {}

  std::string_view OnSend(Direction direction, std::string_view bytes) override {
    const std::string_view passed = inner_ ? inner_->OnSend(direction, bytes) : bytes;
    if (journal_.is_full()) return passed;
    const auto side = static_cast<size_t>(direction);
    if (replicates_) {
      unread_[side].push_back({NoteCopies(side, bytes), bytes.size()});
      return passed;
    }
    // What the inner tap passes on is these frames, less any that a step has it lose.
    for (std::string_view rest = passed; !bytes.empty();) {
      const std::string_view frame = bytes.substr(0, broker::Frame::SizeOf(bytes));
      bytes.remove_prefix(frame.size());
      const bool lost = !rest.starts_with(frame);
      const uint32_t place = NoteFrame(side, frame, lost);
      if (lost) continue;
      rest.remove_prefix(frame.size());
      unread_[side].push_back({place, frame.size()});
    }
    return passed;
  }

  void OnSendTooLate(Direction direction, std::string_view bytes) override {
    if (inner_) inner_->OnSendTooLate(direction, bytes);
  }

  void OnConsume(Direction direction, size_t count) override {
    if (inner_) inner_->OnConsume(direction, count);
    // It lacks what was sent once the journal was full.
    std::deque<Unread>& unread = unread_[static_cast<size_t>(direction)];
    for (; count > 0 && !unread.empty(); unread.pop_front()) {
      const size_t taken = std::min(count, unread.front().size);
      count -= taken;
      unread.front().size -= taken;
      if (unread.front().size > 0) break;
      journal_.MarkRead(unread.front().place, recorder_.now());
    }
  }

 private:
  struct Unread {
    uint32_t place;
    size_t size;
  };

  struct Asked {
    std::string name;
    uint32_t place = kNoPlace;
    std::vector<MessageId> messages;
  };

  Event EventFrom(size_t side, Event::Kind kind, std::string_view name) const {
    return {.at = recorder_.now(),
            .kind = kind,
            .node = senders_[side],
            .peer = senders_[1 - side],
            .name = name};
  }

  uint32_t NoteCopies(size_t side, std::string_view bytes) {
    const std::vector<MessageId> messages = MessagesIn(bytes, recorder_.catalog());
    if (messages.empty()) return kNoPlace;
    return journal_.Add(EventFrom(side, Event::Kind::kRequest, "replicate"), messages, {});
  }

  uint32_t NoteFrame(size_t side, std::string_view bytes, bool lost) {
    const broker::Frame frame = broker::Frame::Decode(bytes).value();
    const broker::Envelope& envelope = frame.envelope();
    std::vector<sim::LogField> fields;
    fields.reserve(kUsualFields);
    if (lost) fields.push_back({"lost", "true"});
    DescribeFrame(frame, fields);
    std::vector<MessageId> messages = MessagesIn(bytes, recorder_.catalog());
    if (!envelope.is_response()) {
      std::string name = NameOfRequest(frame.code());
      const uint32_t place =
          journal_.Add(EventFrom(side, Event::Kind::kRequest, name), messages, std::move(fields));
      if (!envelope.is_one_way()) {
        asked_[side][envelope.opaque] = {std::move(name), place, std::move(messages)};
      }
      return place;
    }
    const Asked asked = std::move(asked_[1 - side][envelope.opaque]);
    asked_[1 - side].erase(envelope.opaque);
    const std::string name = asked.name + "-reply";
    Event event = EventFrom(side, Event::Kind::kReply, name);
    event.request = asked.place;
    return journal_.Add(event, asked.messages.empty() ? messages : asked.messages,
                        std::move(fields));
  }

  Journal& journal_;
  Recorder& recorder_;
  std::array<NodeId, 2> senders_;  // These arrays are by direction.
  bool replicates_;
  std::unique_ptr<sim::StreamTap> inner_;
  std::array<std::deque<Unread>, 2> unread_;
  std::array<absl::flat_hash_map<int32_t, Asked>, 2> asked_;  // By opaque.
};

}  // namespace

sim::TapFactory TraceFrames(Journal& journal, Recorder& recorder, sim::TapFactory inner) {
  return [&, inner = std::move(inner)](sim::Node& client, sim::Node& server,
                                       uint16_t port) -> std::unique_ptr<sim::StreamTap> {
    std::unique_ptr<sim::StreamTap> tap = inner(client, server, port);
    if (port == broker::kRaftPort) return tap;
    return std::make_unique<TracingTap>(journal, recorder,
                                        std::array{client.id() - 1, server.id() - 1},
                                        port == broker::kReplicationPort, std::move(tap));
  };
}

}  // namespace hotfire::scenarios
