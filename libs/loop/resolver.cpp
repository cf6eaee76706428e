#include "libs/loop/resolver.h"

#include <fmt/core.h>

#include <cstring>

namespace wilco::loop {
namespace {

int start_lookup(uv_loop_t* loop, uv_getaddrinfo_t* request, uv_getaddrinfo_cb callback,
                 const model::Address& address) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_DGRAM;
  return uv_getaddrinfo(loop, request, callback, address.host.c_str(), std::to_string(address.port).c_str(),
                        &hints);
}

std::vector<SocketAddress> take_results(addrinfo* first) {
  std::vector<SocketAddress> found;
  for (const addrinfo* item = first; item != nullptr; item = item->ai_next) {
    std::memcpy(&found.emplace_back(), item->ai_addr, item->ai_addrlen);
  }
  uv_freeaddrinfo(first);
  return found;
}

}  // namespace

Result<std::vector<SocketAddress>> resolve_now(const model::Address& address) {
  Loop loop;
  uv_getaddrinfo_t request{};
  if (const int status = start_lookup(loop.get(), &request, nullptr, address); status < 0) {
    return Error{ErrorCode::kUnavailable,
                 fmt::format("cannot resolve {}: {}", address.host, uv_strerror(status))};
  }
  return take_results(request.addrinfo);
}

Lookup::Lookup(Loop& loop, const model::Address& address, Callback callback)
    : callback_(std::move(callback)), request_(new uv_getaddrinfo_t{}) {
  request_->data = this;
  const auto finish = [](uv_getaddrinfo_t* request, int /*status*/, addrinfo* first) {
    auto* self = static_cast<Lookup*>(request->data);
    delete request;
    const std::vector<SocketAddress> found = take_results(first);
    if (self == nullptr) return;
    self->request_ = nullptr;
    // Moved out, so that the callback may destroy this object.
    const Callback report = std::move(self->callback_);
    report(found);
  };
  if (start_lookup(loop.get(), request_, finish, address) < 0) {
    delete request_;
    request_ = nullptr;
  }
}

Lookup::~Lookup() {
  if (done()) return;
  request_->data = nullptr;
  uv_cancel(reinterpret_cast<uv_req_t*>(request_));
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
