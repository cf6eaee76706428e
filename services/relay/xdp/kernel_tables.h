#pragma once

#include <memory>
#include <optional>
#include <string>

#include "libs/model/result.h"
#include "services/relay/xdp/addresses.h"

struct mnl_socket;
struct nlmsghdr;

namespace wilco::relay {

struct Interface {
  int index = 0;
  MacAddress mac{};
  bool is_ethernet = false;
  bool is_up = false;
  std::uint32_t mtu = 0;
  std::uint32_t queues = 0;  // The most that it could have.
};

// Asks the kernel what it knows of the network, by netlink. Each question takes a few microseconds, and
// none allocates.
class KernelTables {
 public:
  static Result<KernelTables> open();

  std::optional<Interface> interface(const std::string& name);
  // Whom it would hand a datagram from this port: a gateway, or the destination itself. Empty unless it would
  // go out by `interface` as it is.
  std::optional<IpAddress> next_hop(const Flow& flow, std::uint16_t source_port, int interface);
  std::optional<MacAddress> neighbour(const IpAddress& address, int interface);
  // Whether a link, an address, a rule or a route has changed since the last call.
  bool routes_have_changed();

 private:
  using Socket = std::unique_ptr<mnl_socket, int (*)(mnl_socket*)>;
  struct alignas(std::uint32_t) Buffer : std::array<char, 16'384> {};

  KernelTables(Socket questions, Socket changes)
      : questions_(std::move(questions)), changes_(std::move(changes)) {}
  nlmsghdr* begin(std::uint16_t type, const auto& subject);
  // Null if there is no such thing. The answer takes the question's place.
  const nlmsghdr* ask(const nlmsghdr* question);

  Socket questions_;
  Socket changes_;
  Buffer buffer_{};
};

}  // namespace wilco::relay
