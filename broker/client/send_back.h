// Hands a message that was not consumed back to a broker, for a later attempt or as a dead letter.
#pragma once

#include "hotfire/broker/client/consumer_options.h"
#include "hotfire/broker/client/sender.h"

namespace hotfire::broker {

// Each call yields whether a broker took the message, which must outlive the call.
class SendBack {
 public:
  static constexpr int32_t kBrokersChoice = 0;
  static constexpr int32_t kFirstRetryLevel = 3;

  // `options` must outlive it.
  SendBack(Client& client, const ConsumerOptions& options);

  // Asks the message's own master to copy it and, failing that, calls Resend.
  sim::Task<bool> Return(const MessageView& message, int32_t delay_level);
  // Sends a copy to the retry topic. The broker makes a dead letter of one that is over the limit.
  sim::Task<bool> Resend(const MessageView& message);

 private:
  Client& client_;
  const ConsumerOptions& options_;
  Packer packer_;
  Sender sender_;
};

}  // namespace hotfire::broker
