// A way to watch a simulated connection, and to keep chosen bytes from it. The streams themselves
// never skip bytes: only something that knows the protocol can drop a whole message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace hotfire::sim {

class Node;

enum class Direction : uint8_t { kToServer, kToClient };

class StreamTap {
 public:
  virtual ~StreamTap() = default;

  // Sees each send, and returns the bytes that go on in its place. They need last only until the
  // next call.
  virtual std::string_view OnSend(Direction direction, std::string_view bytes) = 0;

  // The process sent these on a stream that had already failed, so they went nowhere.
  virtual void OnSendTooLate(Direction /*direction*/, std::string_view /*bytes*/) {}

  // The receiving process has consumed `count` more of the bytes that went on.
  virtual void OnConsume(Direction direction, size_t count) = 0;
};

// Called for each new connection. May return null.
using TapFactory =
    std::function<std::unique_ptr<StreamTap>(Node& client, Node& server, uint16_t port)>;

}  // namespace hotfire::sim
