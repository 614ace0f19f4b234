#include "hotfire/scenarios/serve/losses.h"

#include "hotfire/scenarios/serve/frames.h"
#include "hotfire/scenarios/serve/setup.h"

namespace hotfire::serve {
namespace {

class LosingTap final : public sim::StreamTap {
 public:
  LosingTap(scenarios::Cluster& cluster, scenarios::NodeId client) : losses_(cluster, client) {}

  // Our own servers send whole frames.
  std::string_view OnSend(sim::Direction /*direction*/, std::string_view bytes) override {
    if (!losses_.are_due()) return bytes;
    kept_.clear();
    ForEachFrame(bytes, [&](std::string_view whole, const broker::Frame& frame) {
      if (!losses_.Take(frame.envelope())) kept_.append(whole);
    });
    return kept_;
  }

  void OnConsume(sim::Direction /*direction*/, size_t /*count*/) override {}

 private:
  Losses losses_;
  std::string kept_;
};

}  // namespace

bool Losses::are_due() const {
  const scenarios::FrameLosses& asked = cluster_.losses();
  return !asked.requests.empty() || !asked.replies.empty() || !doomed_replies_.empty();
}

bool Losses::Take(const broker::Envelope& frame) {
  using scenarios::FrameLosses;
  FrameLosses& asked = cluster_.losses();
  const bool lost = frame.is_response() ? doomed_replies_.erase(frame.opaque) > 0
                                        : FrameLosses::Take(asked.requests, KindOf(frame.code));
  if (lost) {
    cluster_.recorder().NoteMishap(client_);
  } else if (!frame.is_response() && !frame.is_one_way() &&
             FrameLosses::Take(asked.replies, KindOf(frame.code))) {
    doomed_replies_.insert(frame.opaque);
  }
  return lost;
}

std::unique_ptr<sim::StreamTap> TapForLosses(scenarios::Cluster& cluster, const sim::Node& client,
                                             const sim::Node& server, uint16_t port) {
  const scenarios::NodeId from = client.id() - 1;
  if (from >= AppOf(cluster) || port != AddressOf(cluster, server.id() - 1).port) return nullptr;
  return std::make_unique<LosingTap>(cluster, from);
}

}  // namespace hotfire::serve
