#include "hotfire/broker/controller/controller.h"

namespace hotfire::broker {

sim::Task<sim::Status> RunController(sim::Host& /*host*/, const ControllerOptions& /*options*/) {
  co_return absl::UnimplementedError("there is no controller yet");
}

}  // namespace hotfire::broker
