// Every socket call here is non-blocking, and Asio only says when to try again. So no operation in
// flight refers to a task's memory, and a task can be cancelled at any wait.
#include "hotfire/sim/live/live_network.h"

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "hotfire/sim/live/descriptors.h"
#include "hotfire/sim/runtime/buffer.h"

namespace hotfire::sim {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

// The most that is read ahead of a task's needs, and queued before writers wait.
constexpr size_t kWindow = 256 << 10;
constexpr size_t kReadSize = 16 << 10;
// Less than this waits for the tasks' other writes, to go in one system call with them.
constexpr size_t kWorthAWrite = 32 << 10;
// While all streams together buffer more than this, one that buffers two windows is broken off.
constexpr size_t kMostBuffered = 512 << 20;
// A larger buffer is given back once it is empty.
constexpr size_t kKeptCapacity = 1 << 20;

tcp::endpoint ToEndpoint(Address address) {
  return {asio::ip::address_v4(address.ip), address.port};
}

Address ToAddress(const tcp::endpoint& endpoint) {
  return {endpoint.address().to_v4().to_uint(), endpoint.port()};
}

Status ToStatus(const error_code& error, std::string_view action, Address address) {
  const std::string message = fmt::format("{} {}: {}", action, ToString(address), error.message());
  if (error == asio::error::address_in_use) return absl::AlreadyExistsError(message);
  if (error == asio::error::timed_out) return absl::DeadlineExceededError(message);
  return absl::UnavailableError(message);
}

// Waits until the socket is ready. False at the deadline.
template <typename Socket>
Task<bool> Ready(Host& host, Socket& socket, asio::socket_base::wait_type wait, Instant deadline) {
  const auto ready = std::make_shared<Event>(host);
  socket.async_wait(wait, [ready](const error_code& /*error*/) { ready->Set(); });
  co_return co_await ready->Wait(deadline);
}

// Bytes that are added at the back and taken from the front. They count towards `total`.
class ByteQueue {
 public:
  explicit ByteQueue(size_t& total) : total_(total) {}
  ByteQueue(ByteQueue&& other) noexcept
      : total_(other.total_),
        bytes_(std::move(other.bytes_)),
        taken_(std::exchange(other.taken_, 0)) {}
  ~ByteQueue() { total_ -= size(); }

  std::string_view view() const { return bytes_.view().substr(taken_); }
  size_t size() const { return bytes_.size() - taken_; }

  // Ends all views if it takes the last byte.
  void Take(size_t count) {
    taken_ += count;
    total_ -= count;
    if (size() > 0 || bytes_.capacity() <= kKeptCapacity) return;
    bytes_ = {};
    taken_ = 0;
  }

  // Has append(buffer) add some. Ends all views.
  void Add(auto append) {
    if (taken_ >= size()) bytes_.DropFront(std::exchange(taken_, 0));
    const size_t before = size();
    append(bytes_);
    total_ += size() - before;
  }

 private:
  size_t& total_;
  Buffer bytes_;
  size_t taken_ = 0;
};

// Writes what the socket takes now, and says how much that was.
size_t WriteSome(tcp::socket& socket, std::string_view bytes, error_code& error) {
  const size_t count = socket.write_some(asio::buffer(bytes), error);
  if (error == asio::error::would_block) error.clear();
  return count;
}

// Sends the last bytes of a closed stream. Unless all go, the peer sees a reset and not an end.
Task<> SendRest(Host& host, tcp::socket socket, ByteQueue rest, Duration patience) {
  error_code error;
  while (rest.size() > 0) {
    const Instant deadline = host.DeadlineIn(patience);
    if (!co_await Ready(host, socket, tcp::socket::wait_write, deadline)) co_return;
    rest.Take(WriteSome(socket, rest.view(), error));
    if (error) co_return;
  }
  std::ignore = socket.set_option(tcp::socket::linger(false, 0), error);
}

}  // namespace

class LiveStream final : public Stream {
 public:
  LiveStream(LiveNetwork& network, tcp::socket socket, Address peer)
      : Stream(network.host_, peer),
        network_(network),
        socket_(std::move(socket)),
        in_(network.buffered_),
        out_(network.buffered_),
        room_(host_),
        pumps_(host_) {
    socket_.non_blocking(true);
    socket_.set_option(tcp::no_delay(true));
    flush_.Calls<&LiveStream::Flush>(*this);
    pumps_.Spawn(PumpIn());
  }
  ~LiveStream() override { Close(); }

  void Consume(size_t count) override {
    HOTFIRE_ASSERT(count <= received_.size());
    in_.Take(count);
    received_ = in_.view();
    room_.Notify();
  }

  void Send(std::string_view bytes) override {
    if (!write_failure_.ok() || bytes.empty()) return;
    if (IsTooMuch(out_)) return BreakOff();
    out_.Add([&](Buffer& buffer) { buffer.Append(bytes); });
    if (out_.size() >= kWorthAWrite) return Flush();
    if (!flush_.pending()) network_.loop_.WakeLast(flush_);
  }

  void Close() override {
    if (!socket_.is_open()) return;
    Flush();
    pumps_.Cancel();
    tcp::socket socket = std::move(socket_);
    if (write_failure_.ok() && out_.size() > 0) {
      socket.cancel();
      // Asio's destructor undoes a linger that it knows of, and this one must outlast it.
      const ::linger reset{.l_onoff = 1, .l_linger = 0};
      ::setsockopt(socket.native_handle(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
      network_.lingering_.Spawn(
          SendRest(host_, std::move(socket), std::move(out_), network_.options_.linger));
    }
    const Status closed = absl::UnavailableError("stream closed");
    FailReads(closed);
    FailWrites(closed);
  }

 private:
  void OnReaderWaiting() override { room_.Notify(); }
  bool congested() const override { return out_.size() > kWindow; }
  bool wants_more() const {
    return in_.size() < kWindow || (reader_ != nullptr && !reader_satisfied());
  }

  bool IsTooMuch(const ByteQueue& queue) const {
    return network_.buffered_ > kMostBuffered && queue.size() > 2 * kWindow;
  }

  void BreakOff() {
    const Status failure = absl::UnavailableError("the connections buffer too much");
    host_.Log("connection-failed", "peer", peer_, "why", MessageOf(failure));
    out_.Take(out_.size());
    FailWrites(failure);
    FailReads(failure);
  }

  Task<> PumpIn() {
    while (read_failure_.ok()) {
      while (!wants_more()) co_await room_.Wait();
      co_await Ready(host_, socket_, tcp::socket::wait_read, kNever);
      Fill();
    }
  }

  void Fill() {
    if (IsTooMuch(in_)) {
      Consume(received_.size());
      return BreakOff();
    }
    error_code error;
    in_.Add([&](Buffer& buffer) {
      const size_t before = buffer.size();
      const std::span<char> space = buffer.Extend(std::max(kReadSize, buffer.capacity() - before));
      buffer.Truncate(before + socket_.read_some(asio::buffer(space.data(), space.size()), error));
    });
    received_ = in_.view();
    if (error == asio::error::eof) {
      FailReads(was_reset_ ? write_failure_ : absl::OutOfRangeError("end of stream"));
    } else if (error && error != asio::error::would_block) {
      FailWrites(absl::UnavailableError(error.message()));
      FailReads(write_failure_);
    } else if (reader_ != nullptr && reader_satisfied()) {
      host_.Wake(*reader_, 0us);
    }
  }

  void Flush() {
    flush_.Cancel();
    if (pumping_out_ || !write_failure_.ok() || out_.size() == 0) return;
    out_.Take(Transmit(out_.view()));
    pumping_out_ = out_.size() > 0;
    if (pumping_out_) pumps_.Spawn(PumpOut());
  }

  Task<> PumpOut() {
    while (write_failure_.ok() && out_.size() > 0) {
      co_await Ready(host_, socket_, tcp::socket::wait_write, kNever);
      out_.Take(Transmit(out_.view()));
      if (!congested()) writable_.Notify();
    }
    pumping_out_ = false;
  }

  size_t Transmit(std::string_view bytes) {
    error_code error;
    const size_t count = WriteSome(socket_, bytes, error);
    if (error) {
      // Only one call learns of a reset, and reads then see a plain end. A broken pipe is the
      // reset that follows a real end.
      was_reset_ |= error != asio::error::broken_pipe;
      FailWrites(absl::UnavailableError(error.message()));
    }
    return count;
  }

  void FailReads(const Status& failure) {
    read_failure_.Update(failure);
    if (reader_ != nullptr) host_.Wake(*reader_, 0us);
  }

  void FailWrites(const Status& failure) {
    write_failure_.Update(failure);
    writable_.Notify();
  }

  LiveNetwork& network_;
  tcp::socket socket_;
  ByteQueue in_;
  ByteQueue out_;
  bool was_reset_ = false;
  bool pumping_out_ = false;
  Wakeup flush_;
  Signal room_;  // When wants_more() may have become true.
  TaskGroup pumps_;
};

class LiveListener final : public Listener {
 public:
  LiveListener(LiveNetwork& network, tcp::acceptor acceptor)
      : network_(network),
        acceptor_(std::move(acceptor)),
        address_{network.ip(), acceptor_.local_endpoint().port()} {}

  Address address() const override { return address_; }

  Task<StatusOr<std::unique_ptr<Stream>>> Accept() override {
    Host& host = network_.host_;
    while (true) {
      tcp::endpoint peer;
      error_code error;
      tcp::socket socket = acceptor_.accept(peer, error);
      if (!error && MayBeAConnection(socket.native_handle())) {
        turning_away_ = false;
        co_return std::make_unique<LiveStream>(network_, std::move(socket), ToAddress(peer));
      }
      if (!error) {
        if (!std::exchange(turning_away_, true)) {
          host.Log("accept-failed", "error", "too many connections for the limit on open files");
        }
        socket = tcp::socket(network_.loop_.context());
        co_await host.Yield();
      } else if (error == asio::error::would_block) {
        acceptor_.cancel();  // The wait of an Accept that was cancelled.
        co_await Ready(host, acceptor_, tcp::acceptor::wait_read, kNever);
      } else if (error != asio::error::connection_aborted) {
        // Such as having no descriptor to spare. It passes, and the connection waits meanwhile.
        host.Log("accept-failed", "error", error.message());
        co_await host.Sleep(100ms);
      }
    }
  }

 private:
  LiveNetwork& network_;
  tcp::acceptor acceptor_;
  Address address_;
  bool turning_away_ = false;
};

StatusOr<std::unique_ptr<Listener>> LiveNetwork::Listen(uint16_t port) {
  const Address address{options_.listen_on_all_addresses ? 0 : ip(), port};
  try {
    tcp::acceptor acceptor(loop_.context(), ToEndpoint(address), /*reuse_addr=*/true);
    acceptor.non_blocking(true);
    // Otherwise Asio blocks for the next connection when one is aborted.
    acceptor.set_option(tcp::acceptor::enable_connection_aborted(true));
    return std::make_unique<LiveListener>(*this, std::move(acceptor));
  } catch (const boost::system::system_error& failure) {
    return ToStatus(failure.code(), "listen on", address);
  }
}

Task<StatusOr<std::unique_ptr<Stream>>> LiveNetwork::Connect(Address to, Duration timeout) {
  struct Outcome {
    Event known;
    error_code error = asio::error::timed_out;
  };
  const std::shared_ptr<Outcome> outcome(new Outcome{Event(host_)});
  tcp::socket socket(loop_.context());
  socket.async_connect(ToEndpoint(to), [outcome](const error_code& error) {
    outcome->error = error;
    outcome->known.Set();
  });
  co_await outcome->known.Wait(host_.DeadlineIn(timeout));
  if (outcome->error) co_return ToStatus(outcome->error, "connect to", to);
  co_return std::make_unique<LiveStream>(*this, std::move(socket), to);
}

}  // namespace hotfire::sim
