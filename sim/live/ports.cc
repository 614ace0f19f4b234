#include "hotfire/sim/live/ports.h"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>
#include <system_error>

namespace hotfire::sim {

StatusOr<uint32_t> ResolveIp(const std::string& host) {
  const addrinfo wanted{.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = ::getaddrinfo(host.c_str(), nullptr, &wanted, &found); error != 0) {
    return absl::NotFoundError(::gai_strerror(error));
  }
  const uint32_t ip = ntohl(reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_addr.s_addr);
  ::freeaddrinfo(found);
  return ip;
}

StatusOr<ReservedPort> ReservePort(Address address) {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in name{
      .sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr = {htonl(address.ip)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&name);
  socklen_t size = sizeof name;
  const int reuse = 1;  // Linux lets such sockets share a port until one of them listens.
  if (socket.valid() &&
      ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
      ::bind(socket.get(), generic, size) == 0 &&
      ::getsockname(socket.get(), generic, &size) == 0) {
    return ReservedPort{std::move(socket), ntohs(name.sin_port)};
  }
  const int error = errno;
  const std::string message = fmt::format("cannot listen on {}: {}", ToString(address),
                                          std::generic_category().message(error));
  if (error == EADDRINUSE) return absl::AlreadyExistsError(message);
  if (error == EADDRNOTAVAIL) return absl::InvalidArgumentError(message);
  return absl::UnavailableError(message);
}

}  // namespace hotfire::sim
