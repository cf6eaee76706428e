#include "services/control/app/acceptor.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <cstring>

namespace wilco::control {
namespace {

constexpr std::size_t kOwnDescriptors = 32;
constexpr std::size_t kReservedDescriptors = 128;
constexpr int kPollMs = 100;
// For gRPC to close what has been evicted.
constexpr Duration kPauseWhenFull = std::chrono::milliseconds(10);

// A new descriptor has the lowest free number, so one at or above this shows that all below are in use.
std::size_t descriptor_ceiling(std::size_t most_connections) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::min<std::size_t>(
      most_connections + kOwnDescriptors,
      limit.rlim_cur - std::min<std::size_t>(kReservedDescriptors, limit.rlim_cur / 4));
}

}  // namespace

Acceptor::Acceptor(posix::ListeningSockets listening, std::size_t most_connections, ConnectionTable& table,
                   Handler handler)
    : listening_(std::move(listening)),
      most_connections_(most_connections),
      table_(table),
      handler_(std::move(handler)) {}

Status Acceptor::health() const {
  if (std::chrono::steady_clock::now() >= failing_until_.load()) return {};
  return Error{ErrorCode::kUnavailable, "connections cannot be accepted, for want of descriptors or memory"};
}

void Acceptor::run(const std::stop_token& stop) {
  std::vector<pollfd> listeners;
  listeners.reserve(listening_.sockets.size());
  for (const posix::Descriptor& socket : listening_.sockets) listeners.push_back({socket.get(), POLLIN});
  while (!stop.stop_requested()) {
    if (poll(listeners.data(), listeners.size(), kPollMs) < 0) std::this_thread::sleep_for(kPauseWhenFull);
    for (const pollfd& listener : listeners) {
      if (listener.revents != 0) accept_from(listener.fd);
    }
  }
}

void Acceptor::accept_from(int listener) {
  const std::size_t ceiling = descriptor_ceiling(most_connections_);
  sockaddr_storage peer{};
  socklen_t size = sizeof(peer);
  posix::Descriptor connection(
      accept4(listener, reinterpret_cast<sockaddr*>(&peer), &size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!connection) {
    if (errno != EMFILE && errno != ENFILE && errno != ENOBUFS && errno != ENOMEM) return;
    warn(fmt::format("cannot accept connections: {}", std::strerror(errno)));
    failing_until_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    std::this_thread::sleep_for(kPauseWhenFull);
    return;
  }
  const auto number = static_cast<std::size_t>(connection.get());
  if (number >= ceiling) make_room(ceiling);
  if (number >= ceiling + kOwnDescriptors / 2) return;
  constexpr int kOn = 1;
  setsockopt(connection.get(), IPPROTO_TCP, TCP_NODELAY, &kOn, sizeof(kOn));
  table_.add(connection.get(), peer_name(peer));
  handler_(listener, std::move(connection));
}

void Acceptor::make_room(std::size_t ceiling) {
  warn(
      fmt::format("{} descriptors are in use, so connections are being closed to make room for new ones; the "
                  "limits are --max-connections and that on open files",
                  ceiling));
  table_.evict(1 + ceiling / 32);
  std::this_thread::sleep_for(kPauseWhenFull);
}

void Acceptor::warn(const std::string& message) {
  const Time now = std::chrono::steady_clock::now();
  if (now < next_warning_) return;
  next_warning_ = now + std::chrono::seconds(10);
  spdlog::warn("{}", message);
}

}  // namespace wilco::control
