#include "services/relay/xdp/kernel_tables.h"

#include <fmt/core.h>
#include <libmnl/libmnl.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <net/if_arp.h>

#include <cerrno>

namespace wilco::relay {
namespace {

constexpr unsigned kGroupsThatMoveRoutes = RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR |
                                           RTMGRP_IPV4_ROUTE | RTMGRP_IPV6_ROUTE | RTMGRP_IPV4_RULE |
                                           1U << (RTNLGRP_IPV6_RULE - 1) | 1U << (RTNLGRP_NEXTHOP - 1);

// A netlink message: a Subject, and then attributes.
template <typename Subject>
struct NetlinkReply {
  const Subject& subject() const { return *static_cast<const Subject*>(mnl_nlmsg_get_payload(message)); }

  // Empty if it is absent.
  Bytes attribute(std::uint16_t type) const {
    const auto* end = static_cast<const char*>(mnl_nlmsg_get_payload_tail(message));
    for (const auto* each =
             static_cast<const nlattr*>(mnl_nlmsg_get_payload_offset(message, sizeof(Subject)));
         mnl_attr_ok(each, static_cast<int>(end - reinterpret_cast<const char*>(each)));
         each = mnl_attr_next(each)) {
      if (mnl_attr_get_type(each) == type)
        return {static_cast<const std::uint8_t*>(mnl_attr_get_payload(each)), mnl_attr_get_payload_len(each)};
    }
    return {};
  }

  template <typename Value>
  std::optional<Value> value(std::uint16_t type) const {
    const Bytes bytes = attribute(type);
    if (bytes.size() != sizeof(Value)) return std::nullopt;
    Value value;
    std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  const nlmsghdr* message;
};

void put_address(nlmsghdr* question, std::uint16_t type, const IpAddress& address) {
  mnl_attr_put(question, type, address.bytes().size(), address.bytes().data());
}

}  // namespace

Result<KernelTables> KernelTables::open() {
  const auto open_socket = [](unsigned groups) {
    Socket socket(mnl_socket_open2(NETLINK_ROUTE, SOCK_NONBLOCK | SOCK_CLOEXEC), mnl_socket_close);
    if (socket && mnl_socket_bind(socket.get(), groups, MNL_SOCKET_AUTOPID) != 0) socket.reset();
    return socket;
  };
  KernelTables tables(open_socket(0), open_socket(kGroupsThatMoveRoutes));
  if (tables.questions_ && tables.changes_) return tables;
  return Error{ErrorCode::kUnavailable,
               fmt::format("cannot read routes by netlink: {}", std::strerror(errno))};
}

nlmsghdr* KernelTables::begin(std::uint16_t type, const auto& subject) {
  nlmsghdr* question = mnl_nlmsg_put_header(buffer_.data());
  question->nlmsg_type = type;
  question->nlmsg_flags = NLM_F_REQUEST;
  std::memcpy(mnl_nlmsg_put_extra_header(question, sizeof subject), &subject, sizeof subject);
  return question;
}

// The kernel has answered by the time that sending returns.
const nlmsghdr* KernelTables::ask(const nlmsghdr* question) {
  if (mnl_socket_sendto(questions_.get(), question, question->nlmsg_len) < 0) return nullptr;
  const auto size = static_cast<int>(mnl_socket_recvfrom(questions_.get(), buffer_.data(), buffer_.size()));
  const auto* answer = reinterpret_cast<const nlmsghdr*>(buffer_.data());
  return size > 0 && mnl_nlmsg_ok(answer, size) && answer->nlmsg_type != NLMSG_ERROR ? answer : nullptr;
}

std::optional<Interface> KernelTables::interface(const std::string& name) {
  if (name.size() >= IFNAMSIZ) return std::nullopt;
  nlmsghdr* question = begin(RTM_GETLINK, ifinfomsg{});
  mnl_attr_put_strz(question, IFLA_IFNAME, name.c_str());
  const NetlinkReply<ifinfomsg> link{ask(question)};
  if (link.message == nullptr) return std::nullopt;
  return Interface{.index = link.subject().ifi_index,
                   .mac = link.value<MacAddress>(IFLA_ADDRESS).value_or(MacAddress{}),
                   .is_ethernet = link.subject().ifi_type == ARPHRD_ETHER,
                   .is_up = (link.subject().ifi_flags & IFF_UP) != 0,
                   .mtu = link.value<std::uint32_t>(IFLA_MTU).value_or(0),
                   .queues = link.value<std::uint32_t>(IFLA_NUM_TX_QUEUES).value_or(1)};
}

std::optional<IpAddress> KernelTables::next_hop(const Flow& flow, std::uint16_t source_port, int interface) {
  const std::uint8_t family = flow.destination.family();
  const auto bits = static_cast<std::uint8_t>(8 * flow.destination.bytes().size());
  nlmsghdr* question =
      begin(RTM_GETROUTE, rtmsg{.rtm_family = family, .rtm_dst_len = bits, .rtm_src_len = bits});
  put_address(question, RTA_DST, flow.destination);
  put_address(question, RTA_SRC, flow.source);
  mnl_attr_put_u8(question, RTA_IP_PROTO, IPPROTO_UDP);
  mnl_attr_put_u16(question, RTA_SPORT, htons(source_port));

  const NetlinkReply<rtmsg> route{ask(question)};
  if (route.message == nullptr || route.subject().rtm_type != RTN_UNICAST ||
      route.value<int>(RTA_OIF) != interface || !route.attribute(RTA_ENCAP).empty()) {
    return std::nullopt;
  }
  if (const Bytes gateway = route.attribute(RTA_GATEWAY); !gateway.empty())
    return IpAddress(family, gateway.data());
  // An IPv6 gateway for IPv4.
  if (const Bytes via = route.attribute(RTA_VIA); !via.empty())
    return IpAddress(AF_INET6, via.data() + sizeof(rtvia::rtvia_family));
  return flow.destination;
}

// An entry that is incomplete or has failed comes with no address.
std::optional<MacAddress> KernelTables::neighbour(const IpAddress& address, int interface) {
  nlmsghdr* question = begin(RTM_GETNEIGH, ndmsg{.ndm_family = address.family(), .ndm_ifindex = interface});
  put_address(question, NDA_DST, address);
  const NetlinkReply<ndmsg> entry{ask(question)};
  return entry.message == nullptr ? std::nullopt : entry.value<MacAddress>(NDA_LLADDR);
}

// It need not know which change, so it need not read them all: the rest are news next time.
bool KernelTables::routes_have_changed() {
  constexpr int kMostAtOnce = 1024;
  int count = 0;
  while (count < kMostAtOnce &&
         (mnl_socket_recvfrom(changes_.get(), buffer_.data(), buffer_.size()) >= 0 || errno != EAGAIN)) {
    ++count;
  }
  return count > 0;
}

}  // namespace wilco::relay
