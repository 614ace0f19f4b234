// What can be seen of a cluster from outside, which docs/history.md describes.
#pragma once

namespace hotfire::model::observed {

struct History {};

}  // namespace hotfire::model::observed
