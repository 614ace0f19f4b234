#include "hotfire/broker/client/packing.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>
#include <array>

#include "hotfire/sim/runtime/network.h"

namespace hotfire::broker {
namespace {

// Of a record's sys_flag.
constexpr int32_t kCompressed = 1;
constexpr int32_t kCodecMask = 7 << 8;
constexpr int32_t kZlib = 3 << 8;  // 4.9 leaves the codec at 0, which also means zlib.

constexpr int kCompressionLevel = 1;  // The fastest. Apache's 5 gives the same format.
constexpr size_t kMaxInflatedSize = 256 << 20;

// The client or the broker sets these.
constexpr std::array kReservedProperties = {
    property::kUniqueKey,         property::kTags,           property::kKeys,
    property::kShardingKey,       property::kDelayLevel,     property::kTimerDelayMillis,
    property::kTimerDelaySeconds, property::kTimerDeliverAt, property::kTimerDue,
    property::kTransactional,     property::kProducerGroup,  property::kRealTopic,
    property::kRealQueue,         property::kRetryTopic};

template <typename... Arguments>
[[gnu::cold, gnu::noinline]] sim::Status Invalid(fmt::format_string<Arguments...> format,
                                                 Arguments&&... arguments) {
  return absl::InvalidArgumentError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

int DelaysOf(const Message& message) {
  return int{message.delivery_timestamp.has_value()} + int{message.delay != sim::Duration(0)} +
         int{message.delay_level != 0};
}

sim::Status CheckSize(size_t size, const ClientSettings& settings) {
  if (size > 0 && std::cmp_less_equal(size, settings.max_message_size)) return absl::OkStatus();
  return Invalid("a body of {} bytes is not within 1 and maxMessageSize, {}", size,
                 settings.max_message_size);
}

sim::Status Check(const Message& message, bool half, const ClientSettings& settings) {
  if (!IsTopicName(message.topic)) {
    return Invalid("topic \"{}\" is not 1 to 127 letters, digits and %_-|", message.topic);
  }
  if (DelaysOf(message) > 1) return Invalid("a message has at most one kind of delay");
  if (message.delay < sim::Duration(0) || message.delay_level < 0) {
    return Invalid("a delay cannot be negative");
  }
  if (DelaysOf(message) > 0 && half) return Invalid("a transaction cannot be delayed");
  if (DelaysOf(message) > 0 && message.delay_level == 0 && !settings.version.has_timers) {
    return Invalid("this version of RocketMQ has no timers: use delay_level");
  }
  for (const std::string& key : message.keys) {
    if (key.empty() || key.find(' ') != std::string::npos) {
      return Invalid("key \"{}\" is empty or holds a space", key);
    }
  }
  for (const auto& [name, value] : message.properties) {
    if (name.empty() || std::ranges::count(kReservedProperties, name) > 0) {
      return Invalid("property name \"{}\" is empty or reserved", name);
    }
  }
  return CheckSize(message.body.size(), settings);
}

sim::StatusOr<sim::Buffer> PropertiesOf(const Message& message, std::string_view half_of_group) {
  sim::Buffer out;
  size_t pairs = 0;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (value.empty()) return;
    property::Append(out, {name, value});
    ++pairs;
  };
  for (const auto& [name, value] : message.properties) add(name, value);
  if (property::Find(out.view(), property::kWait).empty()) add(property::kWait, "true");
  add(property::kUniqueKey, message.id);
  add(property::kTags, message.tag);
  std::string keys;
  for (const std::string& key : message.keys) keys.append(keys.empty() ? "" : " ").append(key);
  add(property::kKeys, keys);
  add(property::kShardingKey, message.message_group);
  if (message.delay_level > 0) add(property::kDelayLevel, std::to_string(message.delay_level));
  if (message.delay > sim::Duration(0)) {
    add(property::kTimerDelayMillis,
        std::to_string(std::chrono::ceil<Millis>(message.delay).count()));
  }
  if (message.delivery_timestamp) {
    add(property::kTimerDeliverAt, std::to_string(sim::ToMillis(*message.delivery_timestamp)));
  }
  if (!half_of_group.empty()) add(property::kTransactional, "true");
  add(property::kProducerGroup, half_of_group);

  const auto is_mark = [](char byte) { return byte == '\1' || byte == '\2'; };
  if (std::cmp_not_equal(std::ranges::count_if(out.view(), is_mark), 2 * pairs)) {
    return Invalid("an id, tag, key or property holds byte 1 or 2, which separate properties");
  }
  if (out.size() > kMaxPropertiesSize) {
    return Invalid("the properties take {} bytes, over {}", out.size(), kMaxPropertiesSize);
  }
  return out;
}

MessageType TypeOf(const Message& message, bool half) {
  if (half) return MessageType::kTransaction;
  if (DelaysOf(message) > 0) return MessageType::kDelay;
  return message.message_group.empty() ? MessageType::kNormal : MessageType::kFifo;
}

// A zlib stream does not state its size, so this tries ever more room.
std::optional<sim::Buffer> Inflate(std::string_view packed) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  for (size_t room = 16 << 10; room <= kMaxInflatedSize; room *= 4) {
    if (room < std::min(4 * packed.size(), kMaxInflatedSize)) continue;  // Likely to be wasted.
    sim::Buffer body;
    size_t size = 0;
    const libdeflate_result result = libdeflate_zlib_decompress(
        inflater.get(), packed.data(), packed.size(), body.Extend(room).data(), room, &size);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) continue;
    if (result != LIBDEFLATE_SUCCESS) break;
    body.Truncate(size);
    return body;
  }
  return std::nullopt;
}

}  // namespace

Packer::Packer(sim::Host& host, const ClientSettings& settings)
    : settings_(settings),
      id_prefix_(fmt::format("{:08X}{:012X}", host.network().ip(), host.random().Next() >> 16)) {}

sim::StatusOr<Outgoing> Packer::PackPlain(Message message, std::string_view half_of_group) {
  const bool half = !half_of_group.empty();
  if (sim::Status status = Check(message, half, settings_); !status.ok()) return status;
  if (message.id.empty()) message.id = fmt::format("{}{:012X}", id_prefix_, ids_made_++);
  sim::StatusOr<sim::Buffer> properties = PropertiesOf(message, half_of_group);
  if (!properties.ok()) return properties.status();
  const MessageType type = TypeOf(message, half);
  std::string& key = message.message_group.empty() ? message.sharding_key : message.message_group;
  return Outgoing{.topic = std::move(message.topic),
                  .id = std::move(message.id),
                  .key = std::move(key),
                  .type = type,
                  .body = std::move(message.body),
                  .properties = *std::move(properties),
                  .sys_flag = half ? Record::kUncommitted : 0};
}

sim::StatusOr<Outgoing> Packer::Pack(Message message, std::string_view half_of_group) {
  sim::StatusOr<Outgoing> outgoing = PackPlain(std::move(message), half_of_group);
  if (outgoing.ok()) Compress(*outgoing);
  return outgoing;
}

sim::StatusOr<Outgoing> Packer::Pack(std::vector<Message> batch) {
  std::optional<Outgoing> whole;
  sim::Buffer items;
  for (Message& message : batch) {
    sim::StatusOr<Outgoing> item = PackPlain(std::move(message), {});
    if (!item.ok()) return item;
    if (item->type == MessageType::kDelay) return Invalid("a batch cannot be delayed");
    if (item->topic.starts_with(topic::kRetryPrefix)) return Invalid("a batch cannot be retried");
    AppendBatchItem(items, {.body = item->body, .properties = item->properties.view()});
    if (!whole) {
      whole = *std::move(item);
    } else if (item->topic != whole->topic || item->key != whole->key ||
               item->type != whole->type) {
      return Invalid(
          "a batch goes to one queue, so it has one topic and one group or sharding key");
    }
  }
  if (!whole) return Invalid("the batch is empty");
  if (sim::Status status = CheckSize(items.size(), settings_); !status.ok()) return status;
  const std::string wait(property::Find(whole->properties.view(), property::kWait));
  whole->properties.Clear();
  property::Append(whole->properties, {property::kWait, wait});
  whole->body = items.view();
  whole->batch = true;
  return *std::move(whole);
}

void Packer::Compress(Outgoing& outgoing) {
  const std::string& body = outgoing.body;
  if (std::cmp_less(body.size(), settings_.compress_msg_body_over_howmuch)) return;
  if (!compressor_) {
    compressor_ = {libdeflate_alloc_compressor(kCompressionLevel), libdeflate_free_compressor};
  }
  std::string packed(libdeflate_zlib_compress_bound(compressor_.get(), body.size()), '\0');
  packed.resize(libdeflate_zlib_compress(compressor_.get(), body.data(), body.size(), packed.data(),
                                         packed.size()));
  HOTFIRE_ASSERT(!packed.empty());
  outgoing.body = std::move(packed);
  outgoing.sys_flag |= kCompressed | kZlib;
}

std::optional<MessageView> Unpack(std::shared_ptr<const void> bytes, const QueueName& queue,
                                  const Record& record) {
  if ((record.sys_flag & kCompressed) == 0) return MessageView(std::move(bytes), queue, record);
  std::optional<sim::Buffer> body = Inflate(record.body);
  if (!body) return std::nullopt;
  Record plain = record;
  plain.body = body->view();
  plain.sys_flag &= ~(kCompressed | kCodecMask);
  using Both = std::pair<std::shared_ptr<const void>, sim::Buffer>;
  return MessageView(std::make_shared<Both>(std::move(bytes), *std::move(body)), queue, plain);
}

std::optional<MessageView> UnpackCopy(std::string_view& records, std::string_view broker) {
  const std::string_view all = records;
  const std::optional<Record> record = TakeRecord(records);
  if (!record) return std::nullopt;
  const auto copy = std::make_shared<std::pair<QueueName, std::string>>(
      QueueName{std::string(record->topic), std::string(broker), record->queue_id},
      all.substr(0, all.size() - records.size()));
  std::string_view bytes = copy->second;
  return Unpack(copy, copy->first, *TakeRecord(bytes));
}

}  // namespace hotfire::broker
