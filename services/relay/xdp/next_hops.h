#pragma once

#include "services/relay/xdp/fixed_cache.h"
#include "services/relay/xdp/kernel_tables.h"

namespace wilco::relay {

Status check_usable(const std::optional<Interface>& interface);

// Remembers where on one interface the kernel would send each flow. The kernel stays in charge: what this
// cannot place goes through the ordinary socket, which resolves neighbours and knows every other way out.
class NextHops {
 public:
  NextHops(KernelTables kernel, std::string interface_name, const Interface& interface, std::uint16_t port);

  // Call it each second. Changes in the kernel's tables are followed from the next call. Returns
  // what now has the interface's name, if that is another one: move_to() takes it up.
  std::optional<Interface> refresh();
  void move_to(const Interface& interface);

  void prefetch(const Flow& flow) const { routes_.prefetch(flow); }
  // Null if this datagram should go through the socket.
  const MacAddress* find(const Flow& flow);
  const std::string& interface_name() const { return interface_name_; }
  const MacAddress& own_mac() const { return interface_.mac; }

 private:
  bool may_ask();

  KernelTables kernel_;
  std::string interface_name_;
  Interface interface_;
  bool is_usable_ = true;
  std::optional<Interface> successor_;
  std::uint16_t port_;
  FixedCache<Flow, std::optional<IpAddress>> routes_;            // Stamped with the second of the answer.
  FixedCache<IpAddress, std::optional<MacAddress>> neighbours_;  // Likewise.
  std::uint32_t second_ = 1;
  std::uint32_t routes_changed_at_ = 1;
  int credit_ = 0;
};

}  // namespace wilco::relay
