// A producer's application: it sends on a schedule, runs its transactions, and answers checks.
#include <absl/cleanup/cleanup.h>

#include <ranges>
#include <stdexcept>

#include "hotfire/broker/client/producer.h"
#include "hotfire/broker/protocol/codes.h"
#include "hotfire/model/store_format.h"
#include "hotfire/scenarios/cluster/workloads.h"
#include "hotfire/sim/runtime/semaphore.h"

namespace hotfire::scenarios {
namespace {

using namespace std::chrono_literals;
using broker::TransactionResolution;
using Outcome = model::Send::Outcome;
using Receipt = sim::StatusOr<broker::SendReceipt>;

constexpr Duration kProbeInterval = 1s;
constexpr Duration kProbeBackoff = 8s;

// When each of one member's messages is due, in the world's time.
class Schedule {
 public:
  Schedule(Rate rate, sim::Random random)
      : rate_(rate), phase_(random.Below(rate.period.count())) {}

  Duration DueAt(uint64_t index) const {
    return Duration((__uint128_t{index} * rate_.period.count() + phase_) / rate_.messages);
  }
  uint64_t FirstDueFrom(Duration time) const {
    const auto index = static_cast<uint64_t>(static_cast<__uint128_t>(time.count()) *
                                             rate_.messages / rate_.period.count());
    return DueAt(index) < time ? index + 1 : index;
  }

 private:
  Rate rate_;
  uint64_t phase_;
};

class ProducerWorkload final : public Application {
 public:
  ProducerWorkload(Workloads& workloads, broker::Client& client, NodeId node, Resident resident)
      : workloads_(workloads),
        recorder_(workloads.recorder),
        history_(recorder_.history()),
        host_(client.host()),
        node_(node),
        index_(resident.group),
        group_(workloads.plan.producers[index_]),
        topic_(recorder_.catalog().FindTopic(group_.topic)),
        schedule_(
            group_.rate,
            sim::Random(workloads.plan.seed).Fork("rate").Fork(group_.name).Fork(resident.member)),
        // What fell due while the node was down is never sent.
        next_(recorder_.now() <= kFirstSend ? 0 : schedule_.FirstDueFrom(recorder_.now())),
        retries_(group_.send == SendMode::kAsync
                     ? client.settings().retry_times_when_send_async_failed
                     : client.settings().retry_times_when_send_failed),
        producer_(client, group_.name, MakeChecker()),
        sends_(host_) {
    client.Watch(group_.topic);
    for (const ConsumerPlan& consumer : workloads.plan.consumers) {
      for (int member = 0; member < consumer.count; ++member) {
        numbers_messages_ |= FilterOf(consumer, member).type == broker::FilterType::kSql92;
      }
    }
  }

  sim::Task<> Run() override {
    const Duration end = workloads_.plan.duration;
    const uint64_t total =
        std::min(schedule_.FirstDueFrom(end), group_.messages.value_or(UINT64_MAX));
    while (next_ < total) {
      const uint64_t count = std::min<uint64_t>(group_.batch, total - next_);
      co_await Until(schedule_.DueAt(next_ + count - 1));
      sends_.Spawn(Send(next_, count));
      next_ += count;
    }
    co_await Until(end);
    co_await sends_.Join();
    const bool is_own =
        recorder_.node(node_).kind == NodeKind::kProducer && group_.shares_client.empty();
    for (size_t index = 0; index < history_.probes.size() && is_own; ++index) {
      if (history_.probes[index].producer == node_) sends_.Spawn(Probe(index));
    }
  }

  sim::Task<> Stop() override { co_await sends_.Join(); }

 private:
  sim::Task<> Until(Duration time) {
    time = std::max(time, kFirstSend);
    while (recorder_.now() < time) co_await host_.Sleep(time - recorder_.now());
  }

  // Enters the member's nth message in the history.
  broker::Message Compose(uint64_t nth, uint32_t key) {
    const auto id = static_cast<MessageId>(history_.sends.size());
    const size_t bodies = workloads_.letters.size() - group_.size;
    broker::Message message{.topic = group_.topic,
                            .body = workloads_.letters.substr(id % bodies, group_.size),
                            .id = KeyOf(id),
                            .delay = group_.delay,
                            .delay_level = group_.delay_level};
    const auto tag = static_cast<uint32_t>(group_.tags.empty() ? 0 : nth % group_.tags.size());
    if (!group_.tags.empty()) message.tag = group_.tags[tag];
    if (numbers_messages_) message.properties.emplace_back("n", std::to_string(id));
    if (key != model::kNone) {
      const bool fifo = workloads_.plan.topics[topic_].type == broker::MessageType::kFifo;
      (fifo ? message.message_group : message.sharding_key) = "key-" + std::to_string(key);
    }
    if (group_.transaction && group_.transaction->immunity > 0s) {
      message.properties.emplace_back(broker::property::kCheckImmunity,
                                      std::to_string(group_.transaction->immunity / 1s));
    }
    history_.sends.push_back(
        {.producer = node_,
         .topic = topic_,
         .body_hash = model::Hash(message.body),
         .attempts_allowed = static_cast<uint16_t>(1 + retries_),
         .delay_level = static_cast<uint16_t>(group_.delay_level),
         .key = key,
         .tag = tag,
         .workload = static_cast<uint16_t>(index_),
         .outcome = group_.transaction ? Outcome::kUndecided : Outcome::kNoTransaction,
         .began = recorder_.now(),
         .delay = group_.delay});
    return message;
  }

  sim::Task<> Send(uint64_t first, uint64_t count) {
    const Busy busy(workloads_);
    const auto key =
        static_cast<uint32_t>(group_.keys == 0 ? model::kNone : first / group_.batch % group_.keys);
    sim::Permit turn;
    if (key != model::kNone) turn = co_await turns_.try_emplace(key, host_).first->second.Lock();
    const auto id = static_cast<MessageId>(history_.sends.size());
    broker::Message message = Compose(first, key);
    if (group_.transaction) {
      co_await Transact(id, std::move(message));
    } else if (group_.batch > 1) {
      std::vector<broker::Message> batch;
      batch.push_back(std::move(message));
      while (batch.size() < count) batch.push_back(Compose(first + batch.size(), key));
      auto send = group_.send == SendMode::kAsync ? producer_.SendAsync(std::move(batch))
                                                  : producer_.Send(std::move(batch));
      Note(id, count, co_await send);
    } else if (group_.send == SendMode::kOneway) {
      (co_await producer_.SendOneway(std::move(message))).IgnoreError();
    } else if (group_.send == SendMode::kAsync) {
      Note(id, 1, co_await producer_.SendAsync(std::move(message)));
    } else {
      Note(id, 1, co_await producer_.Send(std::move(message)));
    }
  }

  // Yields whether the messages were acknowledged.
  bool Note(MessageId first, uint64_t count, const Receipt& receipt) {
    if (!receipt.ok()) {
      host_.Log("send-failed", "message", first, "why", sim::MessageOf(receipt.status()));
      return false;
    }
    host_.Log("sent", "message", first, "code", receipt->code, "broker", receipt->broker, "queue",
              receipt->queue_id, "offset", receipt->queue_offset);
    if (receipt->code != broker::response::kSuccess) return false;
    Catalog& catalog = recorder_.catalog();
    const QueueId queue =
        catalog.QueueOf(catalog.FindShard(receipt->broker), group_.topic, receipt->queue_id);
    for (uint64_t index = 0; index < count; ++index) {
      model::Send& send = history_.sends[first + index];
      send.queue = queue;
      send.offset = receipt->queue_offset + static_cast<int64_t>(index);
      send.acked = recorder_.now();
    }
    return true;
  }

  sim::Task<> Transact(MessageId id, broker::Message message) {
    // The local transaction does not outlive a failed send, or its process.
    const absl::Cleanup abort = [this, id] {
      Outcome& outcome = history_.sends[id].outcome;
      if (outcome == Outcome::kUndecided) outcome = Outcome::kRolledBack;
    };
    broker::Transaction transaction;
    if (!Note(id, 1, co_await producer_.Send(std::move(message), transaction))) co_return;
    const TransactionPlan& plan = *group_.transaction;
    const uint64_t draw = host_.random().Below(Chance::kCertain);
    const bool answers = draw < plan.commit.per_million + plan.rollback.per_million;
    const bool commits = answers ? draw < plan.commit.per_million : host_.random().Below(2) == 0;
    history_.sends[id].outcome = commits ? Outcome::kCommitted : Outcome::kRolledBack;
    if (plan.takes > 0s) co_await host_.Sleep(plan.takes);
    if (!answers) co_return;
    if (commits) NoteCommit(id);
    commits ? transaction.Commit() : transaction.Rollback();
  }

  void NoteCommit(MessageId id) {
    if (id != model::kNone)
      history_.sends[id].committed = std::min(history_.sends[id].committed, recorder_.now());
  }

  broker::TransactionChecker MakeChecker() {
    if (!group_.transaction) return {};
    return [this](const broker::MessageView& half) { return Check(half); };
  }

  sim::Task<TransactionResolution> Check(const broker::MessageView& half) {
    ++history_.transaction_checks;
    const MessageId id = recorder_.catalog().FindMessage(half.id());
    const TransactionPlan& plan = *group_.transaction;
    const TransactionResolution answer =
        co_await (plan.own_checker ? (*plan.own_checker)(host_, half) : Answer(id));
    if (answer == TransactionResolution::kCommit) NoteCommit(id);
    host_.Log("checked", "message", id, "answer", static_cast<int>(answer));
    co_return answer;
  }

  sim::Task<TransactionResolution> Answer(MessageId id) {
    const TransactionPlan& plan = *group_.transaction;
    if (plan.checker == CheckerKind::kThrows) throw std::runtime_error("the checker failed");
    if (plan.checker == CheckerKind::kSilent) co_await host_.SleepUntil(sim::kNever);
    if (plan.checker == CheckerKind::kSlow && host_.Now() > woke_ + 1s) {
      const Busy busy(workloads_);
      co_await host_.Sleep(plan.checker_takes);
      woke_ = host_.Now();
    }
    const Outcome outcome = id == model::kNone ? Outcome::kUndecided : history_.sends[id].outcome;
    if (plan.checker == CheckerKind::kUnknown || outcome < Outcome::kCommitted)
      co_return TransactionResolution::kUnknown;
    co_return outcome == Outcome::kCommitted ? TransactionResolution::kCommit
                                             : TransactionResolution::kRollback;
  }

  sim::Task<> Probe(size_t index) {
    model::Probe& probe = history_.probes[index];
    const broker::QueueName queue{std::string(kProbeTopic),
                                  history_.shards[history_.queues[probe.queue].shard].name};
    const broker::Message message{.topic = queue.topic, .body = "?", .id = "probe"};
    const model::Shard& shard = history_.shards[history_.queues[probe.queue].shard];
    while (workloads_.probing && !host_.stopping().is_set()) {
      const NodeId master = shard.master().node;
      const size_t elections = history_.elections.size();
      const auto appends = std::ssize(history_.appends);
      const Receipt receipt = co_await producer_.SendTo(queue, message);
      if (receipt.ok() && receipt->code == broker::response::kSuccess) {
        probe.acked = receipt->queue_offset;
        probe.at = std::min(probe.at, recorder_.now());
        if (!shard.has_controller) break;
        // What a deposed master acknowledges, or one that is about to be, proves nothing.
        const bool by_master = std::ranges::none_of(
            history_.appends | std::views::drop(appends), [&](const model::Append& append) {
              return append.queue == probe.queue && append.node != master;
            });
        while (by_master && workloads_.probing && history_.elections.size() == elections) {
          co_await host_.Sleep(kProbeInterval);
        }
        if (workloads_.probing) probe.acked.reset();
      }
      if (shard.master().contract.min_in_sync > shard.replicas.size()) break;
      const bool is_hopeless = shard.master().contract.copies_needed > shard.replicas.size();
      if (is_hopeless && !model::QueueReader(history_, shard.master(), probe.queue).IsEmpty())
        break;
      // A timeout closes the connection, which the node's other groups need time to use.
      co_await host_.Sleep(absl::IsDeadlineExceeded(receipt.status()) ? kProbeBackoff
                                                                      : kProbeInterval);
    }
  }

  Workloads& workloads_;
  Recorder& recorder_;
  model::History& history_;
  sim::Host& host_;
  NodeId node_;
  uint32_t index_;
  const ProducerPlan& group_;
  uint32_t topic_;
  Schedule schedule_;
  uint64_t next_;
  int64_t retries_;
  bool numbers_messages_ = false;
  sim::Instant woke_ = sim::Instant::min();  // When the slow checker last came out of a stall.
  std::map<uint32_t, sim::Mutex> turns_;     // By key.
  broker::Producer producer_;
  sim::TaskGroup sends_;
};

}  // namespace

std::unique_ptr<Application> MakeProducer(Workloads& workloads, broker::Client& client, NodeId node,
                                          Resident resident) {
  return std::make_unique<ProducerWorkload>(workloads, client, node, resident);
}

}  // namespace hotfire::scenarios
