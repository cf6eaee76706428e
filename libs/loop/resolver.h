#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "libs/loop/handles.h"
#include "libs/model/address.h"
#include "libs/model/result.h"

namespace wilco::loop {

using SocketAddress = sockaddr_storage;

inline const sockaddr* as_sockaddr(const SocketAddress& address) {
  return reinterpret_cast<const sockaddr*>(&address);
}

// Blocks. The list is never empty.
Result<std::vector<SocketAddress>> resolve_now(const model::Address& address);

// One look-up in the background. Destroying it withdraws the callback, and never waits.
//
// The system's resolver cannot be interrupted, and a loop cannot close while it has work in libuv's pool. So
// a name is looked up on a thread that nobody waits for, shared by all who ask for it meanwhile.
class Lookup {
 public:
  // It runs on the loop's thread, never inside the constructor, and may destroy this object.
  using Callback = std::function<void(const Result<std::vector<SocketAddress>>&)>;

  Lookup(Loop& loop, const model::Address& address, Callback callback);
  ~Lookup();
  Lookup(const Lookup&) = delete;
  Lookup& operator=(const Lookup&) = delete;

  bool done() const { return !callback_; }

 private:
  static void resolve_for_all(const model::Address& address);
  void report();

  model::Address address_;
  Callback callback_;
  std::optional<Result<std::vector<SocketAddress>>> found_;  // Written by the thread, under the table's lock.
  Wakeup wakeup_;
};

// The address of an IP literal, which needs no look-up.
std::optional<SocketAddress> parse_literal(const model::Address& address);

model::Address to_address(const SocketAddress& address);

}  // namespace wilco::loop
