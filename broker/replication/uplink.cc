#include "hotfire/broker/replication/uplink.h"

#include <algorithm>

#include "hotfire/broker/protocol/bytes.h"
#include "hotfire/broker/protocol/frame.h"

namespace hotfire::broker {

void Uplink::Report() {
  StoreInteger<uint64_t>(report_.data() + report_.size() - sizeof(uint64_t), store_.copied_end());
  stream_.Send(report_.view());
  heartbeat_ = host_.DeadlineIn(settings_.ha_send_heartbeat_interval);
}

sim::Task<sim::Status> Uplink::Take(size_t count) {
  if (count > kMaxFrameSize) co_return absl::InvalidArgumentError("a transfer is over 16 MiB");
  sim::Instant expiry = host_.DeadlineIn(settings_.ha_housekeeping_interval);
  while (true) {
    const size_t had = stream_.received().size();
    sim::Status status = co_await stream_.Receive(count, std::min(heartbeat_, expiry));
    if (status.ok()) break;
    if (!absl::IsDeadlineExceeded(status)) co_return status;
    if (stream_.received().size() > had) {
      expiry = host_.DeadlineIn(settings_.ha_housekeeping_interval);
    }
    if (host_.Now() >= expiry) co_return status;
    if (host_.Now() >= heartbeat_) Report();
  }
  taken_.Clear();
  taken_.Append(stream_.received().substr(0, count));
  stream_.Consume(count);
  co_return absl::OkStatus();
}

}  // namespace hotfire::broker
