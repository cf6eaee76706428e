#include "clients/bench/common/sockets.h"

#include <random>
#include <system_error>

namespace wilco::bench {

Descriptor open_socket(int family, int type) {
  Descriptor descriptor(socket(family, type | SOCK_CLOEXEC, 0));
  if (descriptor.get() < 0) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot open a socket (each player needs one: see ulimit -Hn)");
  }
  return descriptor;
}

void set_option(const Descriptor& socket, int level, int name, int value) {
  if (setsockopt(socket.get(), level, name, &value, sizeof value) != 0)
    throw std::system_error(errno, std::generic_category(), "setsockopt");
}

std::optional<Descriptor> connect_to(const loop::SocketAddress& peer, int type,
                                     const std::optional<loop::SocketAddress>& from) {
  Descriptor descriptor = open_socket(peer.ss_family, type);
  if (from && bind(descriptor.get(), loop::as_sockaddr(*from), sizeof *from) != 0) return std::nullopt;
  if (connect(descriptor.get(), loop::as_sockaddr(peer), sizeof peer) != 0) return std::nullopt;
  return descriptor;
}

std::uint16_t free_port() {
  std::random_device random;
  while (true) {
    const auto port = static_cast<std::uint16_t>(10'000 + random() % 10'000);
    const loop::SocketAddress address = loop::parse_literal({"127.0.0.1", port}).value();
    const auto is_free = [&](int type) {
      return bind(open_socket(AF_INET, type).get(), loop::as_sockaddr(address), sizeof address) == 0;
    };
    if (is_free(SOCK_STREAM) && is_free(SOCK_DGRAM)) return port;
  }
}

std::optional<std::string> http_get(const loop::SocketAddress& server, const std::string& path) {
  const auto connection = connect_to(server, SOCK_STREAM);
  const std::string request = "GET " + path + " HTTP/1.0\r\n\r\n";
  if (!connection || send(connection->get(), request.data(), request.size(), MSG_NOSIGNAL) < 0)
    return std::nullopt;
  std::string response;
  std::array<char, 16384> buffer{};
  for (ssize_t size = 0; (size = read(connection->get(), buffer.data(), buffer.size())) > 0;) {
    response.append(buffer.data(), static_cast<std::size_t>(size));
  }
  const std::size_t body = response.find("\r\n\r\n");
  if (body == std::string::npos || response.compare(8, 4, " 200") != 0) return std::nullopt;
  return response.substr(body + 4);
}

}  // namespace wilco::bench
