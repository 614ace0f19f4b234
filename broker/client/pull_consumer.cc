#include "hotfire/broker/client/pull_consumer.h"

#include <deque>

#include "hotfire/broker/client/member.h"

namespace hotfire::broker {

// What was fetched ahead waits in its assignment, so it goes when the queue does.
class PullConsumer::Prefetcher {
 public:
  Prefetcher(Client& client, ConsumerOptions options)
      : client_(client),
        arrived_(client.host()),
        member_(client, std::move(options), Member::Kind::kPull,
                [this](const AssignmentPtr& assignment, const MessageView& /*message*/) {
                  if (!std::exchange(assignment->draining, true)) ready_.push_back(assignment);
                  arrived_.Notify();
                }) {}

  Member& member() { return member_; }

  sim::Task<std::vector<MessageView>> Poll(sim::Duration timeout) {
    const sim::Instant deadline = client_.host().DeadlineIn(timeout);
    std::vector<MessageView> messages;
    while (messages.empty()) {
      if (!ready_.empty()) {
        messages = TakeTurn();
      } else if (!co_await arrived_.Wait(deadline)) {
        break;
      }
    }
    co_return messages;
  }

 private:
  std::vector<MessageView> TakeTurn() {
    const AssignmentPtr assignment = std::move(ready_.front());
    ready_.pop_front();
    std::vector<MessageView> messages;
    while (assignment->Oldest() != nullptr &&
           std::ssize(messages) < client_.settings().pull_batch_size) {
      messages.push_back(assignment->Oldest()->message);
      assignment->Finish(messages.back().queue_offset());
    }
    assignment->draining = assignment->Oldest() != nullptr;
    if (assignment->draining) ready_.push_back(assignment);
    return messages;
  }

  Client& client_;
  std::deque<AssignmentPtr> ready_;
  sim::Signal arrived_;
  Member member_;
};

PullConsumer::PullConsumer(Client& client, ConsumerOptions options)
    : prefetcher_(std::make_unique<Prefetcher>(client, std::move(options))) {}

PullConsumer::~PullConsumer() = default;

void PullConsumer::Start() { prefetcher_->member().Start(); }

sim::Task<> PullConsumer::Stop() { return prefetcher_->member().Stop(); }

sim::Task<std::vector<MessageView>> PullConsumer::Poll(sim::Duration timeout) {
  return prefetcher_->Poll(timeout);
}

}  // namespace hotfire::broker
