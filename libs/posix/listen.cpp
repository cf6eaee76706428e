#include "libs/posix/listen.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <cstring>
#include <memory>

namespace wilco::posix {
namespace {

in_port_t& port_of(sockaddr& address) {
  return address.sa_family == AF_INET ? reinterpret_cast<sockaddr_in&>(address).sin_port
                                      : reinterpret_cast<sockaddr_in6&>(address).sin6_port;
}

// Returns errno, or zero.
int add_socket(ListeningSockets& listening, addrinfo& address) {
  Descriptor socket(::socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket) return errno;
  constexpr int kOn = 1;
  constexpr int kOff = 0;
  setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &kOn, sizeof(kOn));
  if (address.ai_family == AF_INET6) setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &kOff, sizeof(kOff));
  port_of(*address.ai_addr) = htons(listening.port);
  if (bind(socket.get(), address.ai_addr, address.ai_addrlen) != 0 || listen(socket.get(), SOMAXCONN) != 0 ||
      getsockname(socket.get(), address.ai_addr, &address.ai_addrlen) != 0) {
    return errno;
  }
  listening.port = ntohs(port_of(*address.ai_addr));
  listening.sockets.push_back(std::move(socket));
  return 0;
}

}  // namespace

Result<ListeningSockets> listen_on(const model::Address& address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int status = getaddrinfo(address.host.c_str(), nullptr, &hints, &first); status != 0)
    return Error{ErrorCode::kUnavailable, gai_strerror(status)};
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> freed(first, freeaddrinfo);

  ListeningSockets listening{.port = address.port};
  int cause = EADDRNOTAVAIL;
  for (const int family : {AF_INET, AF_INET6}) {
    for (addrinfo* each = first; each != nullptr; each = each->ai_next) {
      if (each->ai_family != family) continue;
      cause = add_socket(listening, *each);
      // Callers would reach this program or another, by the address that they tried first.
      if (cause == EADDRINUSE && listening.sockets.empty())
        return Error{ErrorCode::kUnavailable, "the address is already in use"};
    }
  }
  if (!listening.sockets.empty()) return listening;
  return Error{ErrorCode::kUnavailable,
               cause == EADDRNOTAVAIL ? "the address is not this host's" : std::strerror(cause)};
}

}  // namespace wilco::posix
