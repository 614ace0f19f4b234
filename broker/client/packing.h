// From an application's messages to what a send request carries, and from records back to views.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hotfire/broker/client/message.h"
#include "hotfire/broker/config/settings.h"
#include "hotfire/sim/runtime/host.h"

struct libdeflate_compressor;

namespace hotfire::broker {

struct Outgoing {
  std::string topic;
  std::string id;
  std::string key;                  // Chooses the queue, unless it is empty.
  std::optional<MessageType> type;  // With none, any topic takes it.
  std::string body;
  sim::Buffer properties;
  int32_t flag = 0;
  int32_t sys_flag = 0;
  int32_t reconsume_times = 0;
  std::optional<int32_t> max_reconsume_times;  // For a retry topic. None leaves it to the group.
  bool batch = false;
};

class Packer {
 public:
  Packer(sim::Host& host, const ClientSettings& settings);

  // These fail with kInvalidArgument. A half message names its producer's group.
  sim::StatusOr<Outgoing> Pack(Message message, std::string_view half_of_group = {});
  sim::StatusOr<Outgoing> Pack(std::vector<Message> batch);

  // If the body is large enough.
  void Compress(Outgoing& outgoing);

 private:
  sim::StatusOr<Outgoing> PackPlain(Message message, std::string_view half_of_group);

  const ClientSettings& settings_;
  std::string id_prefix_;
  uint64_t ids_made_ = 0;
  std::shared_ptr<libdeflate_compressor> compressor_;  // Made when it is first needed.
};

// `bytes` keeps `queue` and the record's views alive. None if the body cannot be decompressed.
std::optional<MessageView> Unpack(std::shared_ptr<const void> bytes, const QueueName& queue,
                                  const Record& record);
// The same, from a copy of the record at the front of `records`, which it takes.
std::optional<MessageView> UnpackCopy(std::string_view& records, std::string_view broker);

}  // namespace hotfire::broker
