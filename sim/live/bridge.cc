// Every socket call is non-blocking, and Asio only says when to try again. So no operation in
// flight refers to a task's memory, and a fault can destroy a task at any wait.
#include "hotfire/sim/live/bridge.h"

#include <fcntl.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>

#include "hotfire/sim/live/alarm.h"
#include "hotfire/sim/live/descriptors.h"
#include "hotfire/sim/world/world.h"

namespace hotfire::sim {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

constexpr size_t kReadSize = 64 << 10;
constexpr Duration kLongestSleep = 24h;

}  // namespace

struct Bridge::Asio {
  asio::io_context context{1};
  asio::signal_set signals{context};
  Alarm alarm{context};
  std::array<char, kReadSize> scratch;  // So that an idle connection holds no room to read into.
};

template <typename Waitable>
Task<bool> Bridge::Ready(Host& host, Waitable& waitable, bool to_write, Instant deadline) {
  const auto ready = std::make_shared<Signal>(host);
  waitable.async_wait(to_write ? Waitable::wait_write : Waitable::wait_read,
                      [this, ready](const error_code& /*error*/) {
                        // Otherwise the task would wake at the time that the world fell asleep.
                        CatchUp();
                        ready->Notify();
                      });
  co_return co_await Wait(host, *ready, deadline);
}

class Bridge::RealSocket final : public Socket {
 public:
  RealSocket(Bridge& bridge, tcp::socket socket) : bridge_(bridge), socket_(std::move(socket)) {
    error_code error;  // The next read or write finds that the connection has failed.
    std::ignore = socket_.non_blocking(true, error);
    std::ignore = socket_.set_option(tcp::no_delay(true), error);
  }
  ~RealSocket() override {
    error_code error;
    std::ignore = socket_.set_option(tcp::socket::linger(true, 0), error);
    // Asio's destructor would undo the linger.
    std::ignore = socket_.close(error);
  }

  bool is_local() const override {
    error_code error;
    return socket_.local_endpoint(error).address().is_loopback() &&
           socket_.remote_endpoint(error).address().is_loopback();
  }

  std::string_view received() const override { return in_.view().substr(taken_); }
  void Consume(size_t count) override { taken_ += count; }

  Task<bool> ReceiveMore(Host& host, Instant deadline) override {
    if (taken_ == in_.size()) in_ = Buffer();
    if (const size_t taken = std::exchange(taken_, 0); taken > 0 && !in_.empty()) {
      in_.DropFront(taken);
    }
    error_code error;
    do {
      if (!co_await bridge_.Ready(host, socket_, false, deadline)) co_return false;
      auto& scratch = bridge_.asio_->scratch;
      in_.Append({scratch.data(), socket_.read_some(asio::buffer(scratch), error)});
    } while (error == asio::error::would_block);
    co_return !error;
  }

  Task<bool> Write(Host& host, std::string_view bytes) override {
    while (true) {
      error_code error;
      bytes.remove_prefix(socket_.write_some(asio::buffer(bytes), error));
      if (error && error != asio::error::would_block) co_return false;
      if (bytes.empty()) co_return true;
      co_await bridge_.Ready(host, socket_, true, kNever);
    }
  }

  void Close() override {
    error_code error;
    std::ignore = socket_.close(error);
  }

 private:
  Bridge& bridge_;
  tcp::socket socket_;
  Buffer in_;
  size_t taken_ = 0;
};

class Bridge::RealPort final : public Port {
 public:
  RealPort(Bridge& bridge, const tcp::endpoint& endpoint)
      : bridge_(bridge), acceptor_(bridge.asio_->context, endpoint, /*reuse_addr=*/true) {
    acceptor_.non_blocking(true);
    // Otherwise Asio blocks for the next connection when one is aborted.
    acceptor_.set_option(tcp::acceptor::enable_connection_aborted(true));
    ::fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
  }

  uint16_t number() const override { return acceptor_.local_endpoint().port(); }

  Task<std::unique_ptr<Socket>> Accept(Host& host) override {
    while (true) {
      co_await bridge_.Ready(host, acceptor_, false, kNever);
      error_code error;
      tcp::socket socket = acceptor_.accept(error);
      if (!error && !MayBeAConnection(socket.native_handle())) continue;
      if (!error) co_return std::make_unique<RealSocket>(bridge_, std::move(socket));
      if (error == asio::error::would_block || error == asio::error::connection_aborted) continue;
      // Such as having no descriptor to spare. It passes, and the connection waits meanwhile.
      co_await Sleep(host, 100ms);
    }
  }

 private:
  Bridge& bridge_;
  tcp::acceptor acceptor_;
};

Bridge::Bridge() : asio_(std::make_unique<Asio>()) { WatchSignals(); }
Bridge::~Bridge() = default;

StatusOr<std::unique_ptr<Bridge::Port>> Bridge::Listen(Address address) try {
  return std::make_unique<RealPort>(*this,
                                    tcp::endpoint(asio::ip::address_v4(address.ip), address.port));
} catch (const boost::system::system_error& failure) {
  const bool taken = failure.code() == asio::error::address_in_use;
  return Status(
      taken ? absl::StatusCode::kAlreadyExists : absl::StatusCode::kInvalidArgument,
      fmt::format("cannot listen on {}: {}", ToString(address), failure.code().message()));
}

void Bridge::OnSignals(std::span<const int> signals, std::function<void(int)> handler) {
  on_signal_ = std::move(handler);
  for (const int signal : signals) asio_->signals.add(signal);
}

// This wait is always pending, which also keeps the context from running out of work.
void Bridge::WatchSignals() {
  asio_->signals.async_wait([this](const error_code& /*error*/, int signal) {
    WatchSignals();
    on_signal_(signal);
  });
}

void Bridge::Run(World& world, Instant since) {
  world_ = &world;
  origin_ = since - world.now() + ahead_;
  for (CatchUp(); !quit_; CatchUp()) {
    if (skipping_since_) {
      world.RunUntil([this] { return !skipping_since_; }, Duration::max());
    } else {
      asio_->alarm.SleepUntil(origin_ - ahead_ +
                              std::min(world.QuietUntil(), world.now() + kLongestSleep));
    }
    asio_->context.poll();
  }
}

void Bridge::CatchUp() {
  world_->RunUntil([this] { return skipping_since_.has_value(); },
                   Now() - origin_ + ahead_ - world_->now());
}

Task<Duration> Bridge::Skip(Host& host, Duration span, Signal& interrupt) {
  HOTFIRE_ASSERT(!skipping_since_);
  skipping_since_ = world_->now();
  co_await interrupt.Wait(host.DeadlineIn(span));
  const Duration gained = ahead() - ahead_;
  ahead_ += gained;
  skipping_since_.reset();
  co_await host.Yield();  // Run serves the sockets before the next skip can begin.
  co_return gained;
}

Duration Bridge::ahead() const {
  return skipping_since_ ? ahead_ + world_->now() - *skipping_since_ : ahead_;
}

Task<bool> Bridge::Wait(Host& host, Signal& signal, Instant deadline) {
  if (deadline == kNever) co_return co_await signal.Wait();
  // A skip ends a wait early by the real clock.
  for (Instant now = Now(); now < deadline; now = Now()) {
    if (co_await signal.Wait(host.DeadlineIn(deadline - now))) co_return true;
  }
  co_return false;
}

Task<> Bridge::Sleep(Host& host, Duration span) {
  Signal never(host);
  co_await Wait(host, never, Now() + span);
}

}  // namespace hotfire::sim
