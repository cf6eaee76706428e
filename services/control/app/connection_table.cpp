#include "services/control/app/connection_table.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/tcp.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "libs/posix/descriptor.h"

namespace wilco::control {
namespace {

// So many of the latest are taken to be on their way to a first call.
constexpr std::size_t kNewcomersSpared = 16;

ino_t inode_of(int socket) {
  struct stat status{};
  return fstat(socket, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

std::string peer_name(const sockaddr_storage& address) {
  std::array<char, INET6_ADDRSTRLEN> host{};
  const auto& v4 = reinterpret_cast<const sockaddr_in&>(address);
  const auto& v6 = reinterpret_cast<const sockaddr_in6&>(address);
  if (address.ss_family == AF_INET) {
    inet_ntop(AF_INET, &v4.sin_addr, host.data(), host.size());
  } else if (IN6_IS_ADDR_V4MAPPED(&v6.sin6_addr)) {
    inet_ntop(AF_INET, &v6.sin6_addr.s6_addr[12], host.data(), host.size());
  } else {
    inet_ntop(AF_INET6, &v6.sin6_addr, host.data(), host.size());
  }
  return fmt::format("{}:{}", host.data(), ntohs(address.ss_family == AF_INET ? v4.sin_port : v6.sin6_port));
}

// "ipv4:HOST:PORT", or "ipv6:[HOST%ZONE]:PORT" with or without percent-encoding.
std::string peer_name(std::string_view grpc_uri) {
  std::string_view host = grpc_uri.substr(grpc_uri.find(':') + 1);
  const std::string_view port = host.substr(host.rfind(':') + 1);
  host = host.substr(0, host.rfind(':'));
  for (const std::string_view bracket : {"[", "%5B"}) {
    if (host.starts_with(bracket)) host.remove_prefix(bracket.size());
  }
  return fmt::format("{}:{}", host.substr(0, host.find_first_of("%]")), port);
}

bool ConnectionTable::Entry::is_open() const { return inode_of(socket) == inode; }

// Through a duplicate, which cannot turn into another socket between the check and the shutdown. The first
// check keeps it from duplicating the database, whose locks would go when it closed.
void ConnectionTable::Entry::disconnect() const {
  if (!is_open()) return;
  const posix::Descriptor held(fcntl(socket, F_DUPFD_CLOEXEC, 0));
  if (inode_of(held.get()) == inode) shutdown(held.get(), SHUT_RDWR);
}

void ConnectionTable::add(int socket, std::string peer) {
  const std::lock_guard lock(mutex_);
  entries_.insert_or_assign(std::move(peer), Entry{socket, inode_of(socket), next_serial_++});
  if (entries_.size() > forget_at_) forget_closed();
}

void ConnectionTable::forget_closed() {
  std::erase_if(entries_, [](const auto& entry) { return !entry.second.is_open(); });
  forget_at_ = 2 * entries_.size();
}

void ConnectionTable::identify(const std::string& peer, const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(peer); found != entries_.end()) found->second.key = key;
}

std::optional<std::uint64_t> ConnectionTable::bytes_received(const std::string& peer) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(peer);
  tcp_info info{};
  socklen_t size = sizeof(info);
  if (found == entries_.end() || getsockopt(found->second.socket, IPPROTO_TCP, TCP_INFO, &info, &size) != 0 ||
      !found->second.is_open()) {
    return std::nullopt;
  }
  return info.tcpi_bytes_received;
}

void ConnectionTable::disconnect(const std::string& peer) const {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(peer); found != entries_.end()) found->second.disconnect();
}

void ConnectionTable::evict(std::size_t count) {
  const std::lock_guard lock(mutex_);
  forget_closed();
  std::map<std::string_view, std::vector<const Entry*>> by_key;
  for (const auto& [peer, entry] : entries_) by_key[entry.key].push_back(&entry);
  std::vector<const Entry*> victims = std::exchange(by_key[""], {});
  if (victims.size() > kNewcomersSpared) {
    count = std::min(count, victims.size() - kNewcomersSpared);
    std::ranges::sort(victims, {}, &Entry::serial);
  } else {
    victims = std::ranges::max_element(by_key, {}, [](const auto& of) { return of.second.size(); })->second;
    std::ranges::sort(victims, std::greater{}, &Entry::serial);
  }
  for (const Entry* victim : victims | std::views::take(count)) victim->disconnect();
}

}  // namespace wilco::control
