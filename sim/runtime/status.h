// Results of what a disk, a network or a user can make fail.
//
//   kUnavailable        refused or reset connection    kNotFound           no such file
//   kOutOfRange         the peer closed the stream     kResourceExhausted  no space left
//   kDeadlineExceeded   timed out                      kDataLoss           I/O error
//   kAlreadyExists      port in use                    kInvalidArgument    malformed input
#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <string_view>
#include <utility>

namespace hotfire::sim {

using absl::Status;
using absl::StatusOr;

// Abseil can be built with a string_view of its own.
inline std::string_view MessageOf(const Status& status) {
  return {status.message().data(), status.message().size()};
}

}  // namespace hotfire::sim

// In a coroutine: evaluates a Status and returns it unless it is OK.
#define HOTFIRE_CO_TRY(...)                                             \
  do {                                                                  \
    if (::absl::Status tried = (__VA_ARGS__); !tried.ok()) [[unlikely]] \
      co_return std::move(tried);                                       \
  } while (false)
