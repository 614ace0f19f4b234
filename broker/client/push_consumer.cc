#include "hotfire/broker/client/push_consumer.h"

#include <algorithm>

#include "hotfire/broker/client/member.h"
#include "hotfire/broker/client/send_back.h"

namespace hotfire::broker {
namespace {

using namespace std::chrono_literals;

constexpr sim::Duration kLocalRetryPause = 5s;
constexpr sim::Duration kRelockPause = 3s;
constexpr int kTimeoutsPerScan = 16;  // For each queue.

}  // namespace

// Calls the listener on a pool of threads, and deals with its failures.
class PushConsumer::Dispatcher {
 public:
  Dispatcher(Client& client, ConsumerOptions options, MessageListener listener)
      : host_(client.host()),
        settings_(client.settings()),
        listener_(std::move(listener)),
        member_(client, std::move(options), Member::Kind::kPush,
                std::bind_front(&Dispatcher::Dispatch, this)),
        options_(member_.options()),
        send_back_(client, options_),
        threads_(host_, settings_.consume_thread_min),
        tasks_(host_) {}

  void Start() {
    member_.Start();
    if (!options_.orderly && !options_.broadcasting) tasks_.Spawn(KeepTimingOut());
  }

  sim::Task<> Stop() {
    tasks_.Cancel();
    co_await member_.Stop();
  }

 private:
  void Dispatch(const AssignmentPtr& assignment, const MessageView& message) {
    if (!options_.orderly) {
      tasks_.Spawn(Consume(assignment, message.queue_offset()));
    } else if (!std::exchange(assignment->draining, true)) {
      tasks_.Spawn(Drain(assignment));
    }
  }

  sim::Task<bool> Listen(const MessageView& message) {
    ConsumeResult result = ConsumeResult::kFailure;
    try {
      result = co_await listener_(message);
    } catch (...) {
      host_.Probe<"client.listener-threw">();
    }
    co_await host_.FaultPoint<"client.consumed">();
    co_return result == ConsumeResult::kSuccess;
  }

  // At each wait the entry may go, by a drop or by the consume timeout.
  sim::Task<> Consume(AssignmentPtr assignment, int64_t offset) {
    while (true) {
      sim::Permit thread = co_await threads_.Acquire();
      co_await host_.FaultPoint<"client.consuming">();
      Assignment::Entry* entry = assignment->Find(offset);
      if (entry == nullptr) co_return;
      entry->called = host_.Now();
      const MessageView message = entry->message;
      if (co_await Listen(message) || assignment->Find(offset) == nullptr) break;
      if (options_.broadcasting) {
        host_.Probe<"client.broadcast-dropped">();
        break;
      }
      if (co_await send_back_.Return(message, SendBack::kBrokersChoice)) break;
      // No broker has it, so it stays unfinished and holds the offset back.
      host_.Probe<"client.retried-locally">();
      NoteRetry(*assignment, offset);
      thread.Release();
      co_await host_.Sleep(kLocalRetryPause);
    }
    assignment->Finish(offset);
  }

  static void NoteRetry(Assignment& assignment, int64_t offset) {
    Assignment::Entry* entry = assignment.Find(offset);
    if (entry != nullptr) entry->message = entry->message.Retried();
  }

  // As in Apache it looks once in each timeout, and at the oldest message only, so a message can
  // be stuck for twice the timeout.
  sim::Task<> KeepTimingOut() {
    const sim::Duration timeout = std::chrono::minutes(settings_.consume_timeout);
    while (true) {
      co_await host_.Sleep(timeout);
      for (const AssignmentPtr& assignment : member_.Assignments()) {
        for (int count = 0; count < kTimeoutsPerScan; ++count) {
          const Assignment::Entry* oldest = assignment->Oldest();
          if (oldest == nullptr || oldest->called >= host_.Now() - timeout) break;
          const MessageView message = oldest->message;
          host_.Probe<"client.consume-timed-out">();
          host_.Log("consume-timed-out", "id", message.id());
          if (!co_await send_back_.Return(message, SendBack::kFirstRetryLevel)) break;
          assignment->Finish(message.queue_offset());
        }
      }
    }
  }

  // Consumes an orderly queue's messages one by one, until it has none.
  sim::Task<> Drain(AssignmentPtr assignment) {
    while (assignment->Oldest() != nullptr) {
      if (!IsTrusted(*assignment)) {
        host_.Probe<"client.lock-lapsed">();
        const bool locked = co_await member_.locks().Lock(std::vector(1, assignment));
        if (!locked) co_await host_.Sleep(kRelockPause);
      } else if (!co_await ConsumeOldest(*assignment)) {
        host_.Probe<"client.retried-in-place">();
        co_await host_.Sleep(
            std::clamp<sim::Duration>(settings_.suspend_current_queue_time_millis, 10ms, 30s));
      }
    }
    assignment->draining = false;
  }

  bool IsTrusted(const Assignment& assignment) { return host_.Now() < assignment.trusted_until; }

  // Yields false if the message failed, and must be tried again.
  sim::Task<bool> ConsumeOldest(Assignment& assignment) {
    const sim::Permit thread = co_await threads_.Acquire();
    co_await host_.FaultPoint<"client.consuming">();
    if (assignment.dropped() || !IsTrusted(assignment)) co_return true;
    const MessageView message = assignment.Oldest()->message;
    assignment.in_listener = true;
    bool finished = co_await Listen(message);
    assignment.in_listener = false;
    assignment.changed.Notify();
    if (assignment.dropped()) co_return true;
    if (!finished && options_.max_retries && message.delivery_attempt() > *options_.max_retries) {
      host_.Probe<"client.orderly-gave-up">();
      finished = co_await send_back_.Resend(message);
    }
    if (finished) {
      assignment.Finish(message.queue_offset());
    } else {
      NoteRetry(assignment, message.queue_offset());
    }
    co_return finished;
  }

  sim::Host& host_;
  const ClientSettings& settings_;
  MessageListener listener_;
  Member member_;
  const ConsumerOptions& options_;
  SendBack send_back_;
  sim::Semaphore threads_;
  sim::TaskGroup tasks_;
};

PushConsumer::PushConsumer(Client& client, ConsumerOptions options, MessageListener listener)
    : dispatcher_(std::make_unique<Dispatcher>(client, std::move(options), std::move(listener))) {}

PushConsumer::~PushConsumer() = default;

void PushConsumer::Start() { dispatcher_->Start(); }

sim::Task<> PushConsumer::Stop() { return dispatcher_->Stop(); }

}  // namespace hotfire::broker
