// A host's network: ordered byte streams, as TCP gives them.
//
//   HOTFIRE_CO_TRY(co_await stream.Write("ping"));
//   HOTFIRE_CO_TRY(co_await stream.Receive(4));
//   Use(stream.received().substr(0, 4));
//   stream.Consume(4);
#pragma once

#include <coroutine>
#include <memory>
#include <string_view>

#include "hotfire/sim/runtime/address.h"
#include "hotfire/sim/runtime/assert.h"
#include "hotfire/sim/runtime/host.h"
#include "hotfire/sim/runtime/signal.h"
#include "hotfire/sim/runtime/status.h"

namespace hotfire::sim {

// One end of a connection. One task at a time may receive; any may send. Destroying the stream
// closes it, and it must outlive the tasks that wait on it.
class Stream {
 public:
  class Reader;
  class Writer;

  virtual ~Stream() = default;

  Address peer() const { return peer_; }

  // What has arrived, unconsumed. Valid until the task suspends, consumes or sends on the far end.
  std::string_view received() const { return received_; }
  virtual void Consume(size_t count) = 0;

  // Waits until received() holds `count` bytes. Fails with kOutOfRange if the peer closed first,
  // kUnavailable after a reset or Close, or kDeadlineExceeded, which leaves the stream usable.
  Reader Receive(size_t count, Instant deadline = kNever);

  // Queues all of `bytes` without waiting, however much is queued already. Does nothing on a
  // stream that has failed. As with TCP, only an answer proves that they arrived.
  virtual void Send(std::string_view bytes) = 0;

  // Sends, then waits while the peer is too far behind. Fails as Receive does.
  Writer Write(std::string_view bytes, Instant deadline = kNever);

  // Ends the stream after what was sent, and fails the tasks that wait on it.
  virtual void Close() = 0;

 protected:
  Stream(Host& host, Address peer) : host_(host), peer_(peer), writable_(host) {}

  // A reader has begun to wait for `wanted_` bytes.
  virtual void OnReaderWaiting() = 0;
  // Whether writers should wait. Notify `writable_` when they no longer should.
  virtual bool congested() const = 0;

  bool reader_satisfied() const { return received_.size() >= wanted_ || !read_failure_.ok(); }

  Host& host_;
  Address peer_;
  std::string_view received_;
  size_t wanted_ = 0;
  Wakeup* reader_ = nullptr;  // To wake once reader_satisfied().
  Status read_failure_;       // Why no more bytes will arrive.
  Status write_failure_;      // Why no more can be sent.
  Signal writable_;
};

class [[nodiscard]] Stream::Reader {
 public:
  Reader(Stream& stream, size_t count, Instant deadline)
      : stream_(stream), count_(count), deadline_(deadline) {}
  ~Reader() {
    if (stream_.reader_ == &wakeup_) stream_.reader_ = nullptr;
  }

  bool await_ready() const {
    return stream_.received_.size() >= count_ || !stream_.read_failure_.ok();
  }
  void await_suspend(std::coroutine_handle<> task) {
    HOTFIRE_ASSERT(stream_.reader_ == nullptr);
    wakeup_.Resumes(task);
    stream_.reader_ = &wakeup_;
    stream_.wanted_ = count_;
    stream_.host_.WakeAt(wakeup_, deadline_);
    stream_.OnReaderWaiting();
  }
  Status await_resume() {
    if (stream_.reader_ == &wakeup_) stream_.reader_ = nullptr;
    if (stream_.received_.size() >= count_) return absl::OkStatus();
    return stream_.read_failure_.ok() ? absl::DeadlineExceededError("timed out")
                                      : stream_.read_failure_;
  }

 private:
  Wakeup wakeup_;
  Stream& stream_;
  size_t count_;
  Instant deadline_;
};

class [[nodiscard]] Stream::Writer {
 public:
  Writer(Stream& stream, Instant deadline)
      : stream_(stream),
        waiter_(stream.writable_, deadline, !stream.write_failure_.ok() || !stream.congested()) {}

  bool await_ready() const { return waiter_.await_ready(); }
  void await_suspend(std::coroutine_handle<> task) { waiter_.await_suspend(task); }
  Status await_resume() {
    return waiter_.await_resume() ? stream_.write_failure_
                                  : absl::DeadlineExceededError("timed out");
  }

 private:
  Stream& stream_;
  Signal::Waiter waiter_;
};

inline Stream::Reader Stream::Receive(size_t count, Instant deadline) {
  return {*this, count, deadline};
}

inline Stream::Writer Stream::Write(std::string_view bytes, Instant deadline) {
  Send(bytes);
  return {*this, deadline};
}

// Destroying it frees the port and resets the connections that nobody accepted.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual Address address() const = 0;
  // One task at a time.
  virtual Task<StatusOr<std::unique_ptr<Stream>>> Accept() = 0;
};

class Network {
 public:
  virtual ~Network() = default;

  // The address at which other hosts reach this one.
  virtual uint32_t ip() const = 0;

  // Port 0 picks a free one. Fails with kAlreadyExists if the port is taken.
  virtual StatusOr<std::unique_ptr<Listener>> Listen(uint16_t port) = 0;

  // Fails with kUnavailable if refused, or kDeadlineExceeded if nothing answers.
  virtual Task<StatusOr<std::unique_ptr<Stream>>> Connect(Address to, Duration timeout) = 0;
};

}  // namespace hotfire::sim
