#include "hotfire/sim/world/virtual_stream.h"

#include "hotfire/sim/world/node.h"

namespace hotfire::sim {

VirtualStream::VirtualStream(Pipe& in, Pipe& out, Address peer)
    : Stream(in.link_.to->host(), peer), in_(&in), out_(&out), node_(*in.link_.to) {
  in.reader_ = out.writer_ = this;
}

void VirtualStream::Consume(size_t count) {
  HOTFIRE_ASSERT(count <= received_.size());
  received_.remove_prefix(count);
  if (in_ != nullptr) in_->Consume(count);
}

void VirtualStream::Send(std::string_view bytes) {
  if (node_.ending_ != Node::Ending::kNone) return;
  if (write_failure_.ok()) return out_->Send(bytes);
  if (out_ != nullptr && out_->tap_ != nullptr) out_->tap_->OnSendTooLate(out_->direction_, bytes);
}

void VirtualStream::Close() {
  if (in_ == nullptr) return;
  // The pipe may be about to go. Views of the bytes must not, so they move here.
  kept_ = std::exchange(in_->bytes_, Buffer(in_->bytes_.view()));
  Fail(absl::UnavailableError("stream closed"));
  Detach(Pipe::Ending::kClose);
}

void VirtualStream::OnReaderWaiting() {
  in_->reading_task_ = reader_->target();
  in_->WakeWriterIfClear();
}

void VirtualStream::Fail(const Status& failure) {
  read_failure_.Update(failure);
  write_failure_.Update(failure);
  writable_.Notify();
  if (reader_ != nullptr) host_.Wake(*reader_, Duration(0));
}

void VirtualStream::Detach(Pipe::Ending ending) {
  if (in_ == nullptr) return;
  Pipe& out = *std::exchange(out_, nullptr);
  Pipe& in = *std::exchange(in_, nullptr);
  in.reader_ = out.writer_ = nullptr;
  if (out.reader_ == nullptr) return delete &out.connection_;
  out.writer_died_ = node_.ending_ != Node::Ending::kNone;
  if (node_.ending_ == Node::Ending::kPowerLoss) return;
  out.End(out.writer_died_ || in.arrived_ > in.consumed_ ? Pipe::Ending::kReset : ending);
}

}  // namespace hotfire::sim
