// Sleeps in Asio until something happens there, or a deadline comes.
#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include "hotfire/sim/runtime/time.h"

namespace hotfire::sim {

class Alarm {
 public:
  explicit Alarm(boost::asio::io_context& context) : context_(context), timer_(context) {}

  // Runs one handler, which may come before the deadline.
  void SleepUntil(Instant deadline) {
    // An alarm that rings early is harmless, and most deadlines are cancelled: so never put it
    // back.
    if (deadline < rings_at_) {
      rings_at_ = deadline;
      timer_.expires_at(deadline);
      timer_.async_wait([this](const boost::system::error_code& error) {
        if (!error) rings_at_ = kNever;
      });
    }
    context_.run_one();
  }

 private:
  boost::asio::io_context& context_;
  boost::asio::steady_timer timer_;
  Instant rings_at_ = kNever;
};

}  // namespace hotfire::sim
