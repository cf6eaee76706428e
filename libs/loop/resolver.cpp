#include "libs/loop/resolver.h"

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

namespace wilco::loop {
namespace {

// Who waits for each name that a thread is looking up.
struct PendingLookups {
  std::mutex mutex;
  std::map<model::Address, std::set<Lookup*>> waiting;
};

// Never destroyed, since a thread may outlive main().
PendingLookups& pending_lookups() {
  static auto& table = *new PendingLookups;
  return table;
}

Error unresolved(const model::Address& address, std::string_view cause) {
  return {ErrorCode::kUnavailable, fmt::format("cannot resolve {}: {}", address.host, cause)};
}

}  // namespace

Result<std::vector<SocketAddress>> resolve_now(const model::Address& address) {
  Loop loop;
  uv_getaddrinfo_t request{};
  addrinfo hints{};
  hints.ai_socktype = SOCK_DGRAM;
  const int status = uv_getaddrinfo(loop.get(), &request, nullptr, address.host.c_str(),
                                    std::to_string(address.port).c_str(), &hints);
  if (status < 0) return unresolved(address, uv_strerror(status));
  std::vector<SocketAddress> found;
  for (const addrinfo* item = request.addrinfo; item != nullptr; item = item->ai_next) {
    std::memcpy(&found.emplace_back(), item->ai_addr, item->ai_addrlen);
  }
  uv_freeaddrinfo(request.addrinfo);
  return found;
}

Lookup::Lookup(Loop& loop, const model::Address& address, Callback callback)
    : address_(address), callback_(std::move(callback)), wakeup_(loop, [this] { report(); }) {
  PendingLookups& table = pending_lookups();
  const std::scoped_lock lock(table.mutex);
  try {
    if (!table.waiting.contains(address)) std::thread(resolve_for_all, address).detach();
    table.waiting[address].insert(this);
  } catch (const std::system_error& error) {
    found_ = unresolved(address, error.what());
    wakeup_.notify();
  }
}

Lookup::~Lookup() {
  PendingLookups& table = pending_lookups();
  const std::scoped_lock lock(table.mutex);
  if (const auto entry = table.waiting.find(address_); entry != table.waiting.end())
    entry->second.erase(this);
}

void Lookup::resolve_for_all(const model::Address& address) {
  const auto found = [&]() -> Result<std::vector<SocketAddress>> {
    try {
      return resolve_now(address);
    } catch (const std::exception& error) {
      return unresolved(address, error.what());
    }
  }();
  PendingLookups& table = pending_lookups();
  const std::scoped_lock lock(table.mutex);
  for (Lookup* lookup : table.waiting[address]) {
    lookup->found_ = found;
    lookup->wakeup_.notify();
  }
  table.waiting.erase(address);
}

void Lookup::report() {
  std::unique_lock lock(pending_lookups().mutex);
  const auto found = std::exchange(found_, std::nullopt);
  lock.unlock();
  if (found) std::exchange(callback_, nullptr)(*found);
}

std::optional<SocketAddress> parse_literal(const model::Address& address) {
  SocketAddress parsed{};
  if (uv_ip4_addr(address.host.c_str(), address.port, reinterpret_cast<sockaddr_in*>(&parsed)) == 0 ||
      uv_ip6_addr(address.host.c_str(), address.port, reinterpret_cast<sockaddr_in6*>(&parsed)) == 0) {
    return parsed;
  }
  return std::nullopt;
}

model::Address to_address(const SocketAddress& address) {
  std::array<char, INET6_ADDRSTRLEN> host{};
  uv_ip_name(as_sockaddr(address), host.data(), host.size());
  // The port is at the same place in both families.
  return {host.data(), ntohs(reinterpret_cast<const sockaddr_in*>(&address)->sin_port)};
}

}  // namespace wilco::loop
