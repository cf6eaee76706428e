#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "libs/loop/loop.h"
#include "libs/model/address.h"
#include "libs/model/result.h"

namespace wilco::loop {

using SocketAddress = sockaddr_storage;

inline const sockaddr* as_sockaddr(const SocketAddress& address) {
  return reinterpret_cast<const sockaddr*>(&address);
}

// Blocks. The list is never empty.
Result<std::vector<SocketAddress>> resolve_now(const model::Address& address);

// One look-up in the background. Destroying it withdraws the callback, which gets an empty list on failure.
class Lookup {
 public:
  using Callback = std::function<void(const std::vector<SocketAddress>&)>;

  Lookup(Loop& loop, const model::Address& address, Callback callback);
  ~Lookup();
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;

  bool done() const { return request_ == nullptr; }

 private:
  Callback callback_;
  uv_getaddrinfo_t* request_;  // Freed when libuv is done with it, which may be after this object.
};

// The address of an IP literal, which needs no look-up.
std::optional<SocketAddress> parse_literal(const model::Address& address);

model::Address to_address(const SocketAddress& address);

}  // namespace wilco::loop
