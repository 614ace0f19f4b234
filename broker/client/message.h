// Messages as an application makes and receives them, and its answers about them.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hotfire/broker/protocol/bodies.h"
#include "hotfire/broker/protocol/record.h"
#include "hotfire/sim/runtime/task.h"
#include "hotfire/sim/runtime/time.h"

namespace hotfire::broker {

struct Message {
  std::string topic;
  std::string body;
  std::string id;  // UNIQ_KEY. The producer makes one if it is empty.
  std::string tag;
  std::vector<std::string> keys;  // To look it up by.
  std::vector<std::pair<std::string, std::string>> properties;

  // Either chooses the queue. A message group also makes it a FIFO message.
  std::string message_group;
  std::string sharding_key;

  // At most one of these three.
  std::optional<sim::WallTime> delivery_timestamp;
  sim::Duration delay{0};  // By the broker's clock.
  int32_t delay_level = 0;
};

// A message that was received. It is cheap to copy, and owns what it shows.
class MessageView {
 public:
  // `bytes` keeps the views of `record` and `queue` alive. The body is no longer compressed.
  MessageView(std::shared_ptr<const void> bytes, const QueueName& queue, const Record& record)
      : bytes_(std::move(bytes)), queue_(&queue), record_(record) {}

  std::string_view id() const { return property(property::kUniqueKey); }
  // The topic that it was sent to, even if it has come back through a retry topic.
  std::string_view topic() const;
  std::string_view body() const { return record_.body; }
  std::string_view tag() const { return property(property::kTags); }
  std::vector<std::string_view> keys() const;
  std::string_view message_group() const { return property(property::kShardingKey); }
  // Empty if it is absent.
  std::string_view property(std::string_view name) const {
    return property::Find(record_.properties, name);
  }
  // From 1.
  int32_t delivery_attempt() const { return record_.reconsume_times + 1; }
  sim::WallTime born_time() const;
  sim::WallTime store_time() const;

  // Where it was read from.
  const QueueName& queue() const { return *queue_; }
  int64_t queue_offset() const { return record_.queue_offset; }
  const Record& record() const { return record_; }

  // The same message, at the attempt after this one.
  MessageView Retried() const;

 private:
  std::shared_ptr<const void> bytes_;
  const QueueName* queue_;
  Record record_;
};

enum class ConsumeResult { kSuccess, kFailure };
enum class TransactionResolution { kCommit, kRollback, kUnknown };

// The view lasts until the task ends. An exception counts as kFailure, or as kUnknown.
using MessageListener = std::function<sim::Task<ConsumeResult>(const MessageView&)>;
using TransactionChecker = std::function<sim::Task<TransactionResolution>(const MessageView&)>;

}  // namespace hotfire::broker
