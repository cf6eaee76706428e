#include "services/relay/xdp/next_hops.h"

#include <fmt/core.h>

#include "libs/wire/packet.h"

namespace wilco::relay {
namespace {

// Twice the clients that a worker can carry. Neighbours are few, but at a LAN party.
constexpr std::size_t kRoutes = 32'768;
constexpr std::size_t kNeighbours = 8192;

// A question costs as much as several datagrams, so after a change of routes the answers are renewed bit by
// bit.
constexpr int kDatagramsPerQuestion = 8;
constexpr int kMostCredit = 256 * kDatagramsPerQuestion;

constexpr std::size_t kLeastMtu = wire::kMaxDatagram + 48;

}  // namespace

Status check_usable(const std::optional<Interface>& interface) {
  if (!interface) return invalid_argument("there is no such interface");
  if (!interface->is_ethernet) return invalid_argument("it is not an Ethernet interface");
  if (!interface->is_up) return invalid_argument("the interface is down");
  if (interface->mtu < kLeastMtu)
    return invalid_argument(fmt::format("its MTU is {}, and must be at least {}", interface->mtu, kLeastMtu));
  return {};
}

NextHops::NextHops(KernelTables kernel, std::string interface_name, const Interface& interface,
                   std::uint16_t port)
    : kernel_(std::move(kernel)),
      interface_name_(std::move(interface_name)),
      interface_(interface),
      port_(port),
      routes_(kRoutes),
      neighbours_(kNeighbours),
      credit_(kMostCredit) {}

std::optional<Interface> NextHops::refresh() {
  ++second_;
  credit_ = kMostCredit;
  if (kernel_.routes_have_changed()) {
    routes_changed_at_ = second_;
    successor_ = kernel_.interface(interface_name_);
    if (successor_ && successor_->index == interface_.index) move_to(*successor_);
  }
  return successor_;
}

void NextHops::move_to(const Interface& interface) {
  interface_ = interface;
  is_usable_ = check_usable(interface).ok();
  successor_.reset();
  routes_changed_at_ = second_;
}

bool NextHops::may_ask() {
  if (credit_ < kDatagramsPerQuestion) return false;
  credit_ -= kDatagramsPerQuestion;
  return true;
}

const MacAddress* NextHops::find(const Flow& flow) {
  credit_ = std::min(credit_ + 1, kMostCredit);
  auto& route = routes_[flow];
  if (route.stamp < routes_changed_at_ && may_ask()) {
    route.value = is_usable_ ? kernel_.next_hop(flow, port_, interface_.index) : std::nullopt;
    route.stamp = second_;
  }
  if (!route.value) return nullptr;

  auto& neighbour = neighbours_[*route.value];
  if (neighbour.stamp != second_ && may_ask()) {
    neighbour.value = kernel_.neighbour(*route.value, interface_.index);
    neighbour.stamp = second_;
    // The kernel checks on a neighbour only while it has something of its own to send there.
    return nullptr;
  }
  return neighbour.value ? &*neighbour.value : nullptr;
}

}  // namespace wilco::relay
