// One end of a simulated connection: it reads one pipe and writes the other.
#pragma once

#include "hotfire/sim/runtime/buffer.h"
#include "hotfire/sim/runtime/network.h"
#include "hotfire/sim/world/connection.h"

namespace hotfire::sim {

class VirtualStream final : public Stream, public Pooled {
 public:
  VirtualStream(Pipe& in, Pipe& out, Address peer);
  ~VirtualStream() override { Detach(Pipe::Ending::kClose); }

  void Consume(size_t count) override;
  void Send(std::string_view bytes) override;
  void Close() override;

  // Lets go of the pipes. Like Linux, it sends a reset if received bytes go unread.
  void Detach(Pipe::Ending ending);

 private:
  friend class Connection;
  friend class Pipe;

  void OnReaderWaiting() override;
  bool congested() const override { return out_->congested(); }
  void Fail(const Status& failure);

  Pipe* in_;  // Both are null once detached.
  Pipe* out_;
  Node& node_;
  Buffer kept_;  // What was unread at Close.
};

}  // namespace hotfire::sim
